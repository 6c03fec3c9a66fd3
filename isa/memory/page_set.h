#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

namespace gcnsim::isa {

inline constexpr std::uint64_t kPageBytes = 4096;

// A set of a buffer's page numbers, with a quick test for a whole range. Threads may insert and test at the same time,
// and one that finds a page also sees what was done before it was inserted.
class PageSet {
 public:
  explicit PageSet(std::uint64_t pages) : words_(pages / 64 + 1) {}

  void insert(std::uint64_t page) { words_[page / 64].fetch_or(bit_of(page), std::memory_order_release); }
  bool contains(std::uint64_t page) const { return (word(page / 64) & bit_of(page)) != 0; }

  // `last` is included.
  bool contains_all(std::uint64_t first, std::uint64_t last) const {
    std::uint64_t missing = ~word(first / 64) >> first % 64 << first % 64;
    for (std::uint64_t index = first / 64; index != last / 64; missing = ~word(++index)) {
      if (missing != 0) return false;
    }
    return missing << (63 - last % 64) == 0;
  }

 private:
  static std::uint64_t bit_of(std::uint64_t page) { return std::uint64_t{1} << page % 64; }
  std::uint64_t word(std::uint64_t index) const { return words_[index].load(std::memory_order_acquire); }

  std::vector<std::atomic<std::uint64_t>> words_;
};

}  // namespace gcnsim::isa
