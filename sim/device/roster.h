#pragma once

#include <atomic>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace gcnsim::sim {

// A list that only grows, and whose entries never move. So threads may read it while one loads a plug-in.
template <typename Entry>
class Roster {
 public:
  // `what` names the entries, for when there are too many.
  Roster(std::size_t capacity, const char* what) : entries_(capacity), what_(what) {}

  std::span<const Entry> all() const { return {entries_.data(), size_}; }

  // Returns its index.
  std::size_t add(Entry entry) {
    if (size_ == entries_.size())
      throw std::logic_error("there may be at most " + std::to_string(entries_.size()) + " " + what_);
    entries_[size_] = std::move(entry);
    return size_++;
  }

 private:
  std::vector<Entry> entries_;
  std::atomic<std::size_t> size_ = 0;
  const char* what_;
};

}  // namespace gcnsim::sim
