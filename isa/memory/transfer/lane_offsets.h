#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "isa/memory/transfer/lane_blocks.h"
#include "isa/memory/transfer/transfer.h"

namespace gcnsim::isa {

// 0, 4, 8 and so on: how a register lies in memory.
inline constexpr VectorRegister kRowOffsets = [] {
  VectorRegister offsets{};
  for (int lane = 0; lane < kLanes; ++lane) offsets[lane] = lane * kDwordBytes;
  return offsets;
}();

// The offsets that a wave's lanes access, and their pattern. Idle lanes repeat the first active one, so that
// no loop over `values` needs the mask.
struct LaneOffsets {
  // Each is `raw + addend`, rounded down to `alignment`. At least one lane is active.
  LaneOffsets(const VectorAccess& access, const VectorRegister& raw, std::uint32_t addend,
              std::uint32_t alignment = 1) {
    const auto offset_of = [&](std::uint32_t value) { return (value + addend) & -alignment; };
    if (access.lanes == kAllLanes) {
      for (int lane = 0; lane < kLanes; ++lane) values[lane] = offset_of(raw[lane]);
      lowest = offset_of(raw.front());
      highest = offset_of(raw.back());
      consecutive = rises_by(access.transfer.bytes);
      if (consecutive) return;
    } else {
      values.fill(raw[std::countr_zero(access.lanes)]);
      copy_row(&values, &raw, access.lanes);
      for (std::uint32_t& value : values) value = offset_of(value);
    }
    find_extremes();
  }

  bool aligned_to(std::uint32_t alignment) const {
    if (alignment == 1) return true;
    std::uint32_t bits = 0;
    for (const std::uint32_t value : values) bits |= value;
    return (bits & (alignment - 1)) == 0;
  }

  // `start` is the host's address for `lowest`.
  LaneLayout layout(const VectorAccess& access, std::byte* start) const {
    Shape shape = lowest == highest ? Shape::kUniform : Shape::kScattered;
    if (consecutive && access.transfer.bytes == kDwordBytes) shape = Shape::kRows;
    return {.start = start, .start_offset = lowest, .offsets = values.data(), .lanes = access.lanes, .shape = shape};
  }

  VectorRegister values;
  std::uint32_t lowest;
  std::uint32_t highest;
  bool consecutive = false;  // all lanes are active, and each begins where the one before ends

 private:
  bool rises_by(std::uint32_t step) const {
    if (highest != std::uint64_t{lowest} + (kLanes - 1) * step) return false;
    std::uint32_t difference = 0;
    std::uint32_t expected = lowest;
    for (const std::uint32_t value : values) {
      difference |= value ^ expected;
      expected += step;
    }
    return difference == 0;
  }

  void find_extremes() {
    std::uint32_t low = ~0U;
    std::uint32_t high = 0;
    for (const std::uint32_t value : values) {
      low = std::min(low, value);
      high = std::max(high, value);
    }
    lowest = low;
    highest = high;
  }
};

inline bool same_in_all_lanes(const VectorRegister& values, std::uint32_t expected, LaneMask lanes) {
  const auto all_match = [expected](const VectorRegister& candidates) {
    std::uint32_t difference = 0;
    for (const std::uint32_t value : candidates) difference |= value ^ expected;
    return difference == 0;
  };
  if (all_match(values)) return true;
  VectorRegister active;
  active.fill(expected);
  copy_row(&active, &values, lanes);
  return all_match(active);
}

}  // namespace gcnsim::isa
