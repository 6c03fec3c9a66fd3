#include "frontend/runtime/byte_ranges.h"

namespace gcnsim::frontend {

void ByteRanges::insert(std::size_t offset, std::size_t count) {
  erase(offset, count);
  starts_by_end_.emplace(offset + count, offset);
}

void ByteRanges::erase(std::size_t offset, std::size_t count) {
  while (meets(offset, count)) {
    const auto range = starts_by_end_.upper_bound(offset);
    const auto [end, start] = *range;
    starts_by_end_.erase(range);
    if (start < offset) starts_by_end_.emplace(offset, start);
    if (end > offset + count) starts_by_end_.emplace(end, offset + count);
  }
}

bool ByteRanges::meets(std::size_t offset, std::size_t count) const {
  const auto range = starts_by_end_.upper_bound(offset);
  return range != starts_by_end_.end() && range->second < offset + count;
}

}  // namespace gcnsim::frontend
