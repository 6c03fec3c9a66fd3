#pragma once

#include <cstdint>
#include <vector>

namespace gcnsim::isa {

inline constexpr std::uint64_t kPageBytes = 4096;

// A set of a buffer's page numbers, with a quick test for a whole range.
class PageSet {
 public:
  explicit PageSet(std::uint64_t pages) : words_(pages / 64 + 1) {}

  void insert(std::uint64_t page) { words_[page / 64] |= std::uint64_t{1} << page % 64; }
  bool contains(std::uint64_t page) const { return (words_[page / 64] >> page % 64 & 1) != 0; }

  // `last` is included.
  bool contains_all(std::uint64_t first, std::uint64_t last) const {
    std::uint64_t missing = ~words_[first / 64] >> first % 64 << first % 64;
    for (std::uint64_t word = first / 64; word != last / 64; missing = ~words_[++word]) {
      if (missing != 0) return false;
    }
    return missing << (63 - last % 64) == 0;
  }

 private:
  std::vector<std::uint64_t> words_;
};

}  // namespace gcnsim::isa
