#pragma once

#include <cstddef>
#include <map>

namespace gcnsim::frontend {

// A set of byte ranges within a buffer. The ranges passed in must not be empty.
class ByteRanges {
 public:
  void insert(std::size_t offset, std::size_t count);
  void erase(std::size_t offset, std::size_t count);
  bool meets(std::size_t offset, std::size_t count) const;

 private:
  std::map<std::size_t, std::size_t> starts_by_end_;  // of ranges that do not overlap
};

}  // namespace gcnsim::frontend
