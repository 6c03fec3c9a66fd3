#pragma once

#include <algorithm>
#include <cstdint>

#include "isa/lanes.h"

namespace gcnsim::isa {

// Interleaves the records of a buffer: `records` of them at a time, `element_bytes` from each in turn.
struct Swizzle {
  std::uint32_t element_bytes;
  std::uint32_t records;

  bool operator==(const Swizzle&) const = default;
  constexpr std::uint32_t row_bytes() const { return element_bytes * records; }
  // How far byte `offset` of a record lies from its byte 0.
  template <typename T>
  constexpr T place_in_record(T offset) const {
    return offset / element_bytes * row_bytes() + offset % element_bytes;
  }
  constexpr std::uint64_t place(std::uint64_t index, std::uint64_t offset, std::uint64_t stride = 0) const {
    return index / records * records * stride + index % records * element_bytes + place_in_record(offset);
  }

  // Splits bytes of a record where they cross elements, and visits each part's offset and size.
  template <typename Visit>
  void for_each_element(std::uint32_t offset, std::uint32_t size, Visit visit) const {
    while (size != 0) {
      const std::uint32_t length = std::min(size, element_bytes - offset % element_bytes);
      visit(offset, length);
      offset += length;
      size -= length;
    }
  }
};

// Each lane's private memory is a record.
inline constexpr Swizzle kScratchSwizzle{.element_bytes = 4, .records = kLanes};

}  // namespace gcnsim::isa
