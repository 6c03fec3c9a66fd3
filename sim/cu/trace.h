#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace gcnsim::sim {

// Where a branch went.
struct JumpRecord {
  std::int64_t distance;  // in instructions; 1 if it fell through
};

// What a memory instruction will cost. `lines` LineAccess records follow it.
struct AccessRecord {
  std::uint16_t lines = 0;
  std::uint16_t address_cycles = 0;
  std::uint16_t bank_cycles = 0;
  bool scratch : 1 = false;
  bool bypasses_cache : 1 = false;
  bool unmerged : 1 = false;  // fetches a line again even if it is already in flight
  bool consecutive : 1 = false;
  std::uint16_t conflict_cycles : 12 = 0;  // at the LDS banks
};

// What timing needs to know of the instructions that a wave has executed and not yet issued: a record for
// each branch and memory access, in order. ALU instructions leave none.
class Trace {
 public:
  std::size_t size() const { return words_.size(); }

  void clear() {
    words_.clear();
    taken_ = 0;
  }

  template <typename Record>
  void put(Record record) {
    words_.push_back(std::bit_cast<std::uint64_t>(record));
  }

  template <typename Record>
  void put_all(std::span<const Record> records) {
    for (const Record& record : records) put(record);
  }

  // By the time that a wave issues, other waves have pushed its records out of the host's cache.
  void prefetch() const {
    constexpr std::uintptr_t kHostLineBytes = 64;
    const std::uint64_t* next = words_.data() + taken_;
    __builtin_prefetch(next);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the records, where no pointer may be moved
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(next) + kHostLineBytes));
  }

  template <typename Record>
  Record take() {
    return std::bit_cast<Record>(words_[taken_++]);
  }

  void drop_taken() {
    words_.erase(words_.begin(), words_.begin() + static_cast<std::ptrdiff_t>(taken_));
    taken_ = 0;
  }

  void skip(std::size_t records) { taken_ += records; }

  template <typename Record>
  Record peek(std::size_t ahead) const {
    return std::bit_cast<Record>(words_[taken_ + ahead]);
  }

 private:
  std::vector<std::uint64_t> words_;
  std::size_t taken_ = 0;
};

}  // namespace gcnsim::sim
