#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "isa/memory/transfer/lane_blocks.h"
#include "isa/memory/transfer/transfer.h"

namespace gcnsim::isa {

// 0, 4, 8 and so on: the byte offset of each lane in a register.
inline constexpr VectorRegister kRowOffsets = [] {
  VectorRegister offsets{};
  for (int lane = 0; lane < kLanes; ++lane) offsets[lane] = lane * kDwordBytes;
  return offsets;
}();

inline constexpr VectorRegister kNoOffsets{};

// The offsets that a wave's lanes access, and their pattern. Idle lanes repeat the first active one, so that
// no loop over them needs the mask.
struct LaneOffsets {
  // Each is `raw + addend`, rounded down to `alignment`. At least one lane is active.
  LaneOffsets(const VectorAccess& access, const VectorRegister& raw, std::uint32_t addend,
              std::uint32_t alignment = 1) {
    const auto offset_of = [=](std::uint32_t value) { return (value + addend) & -alignment; };
    if (access.lanes != kAllLanes) {
      VectorRegister active;
      active.fill(raw[std::countr_zero(access.lanes)]);
      copy_row(&active, &raw, access.lanes);
      measure(active, offset_of);
    } else if (!measure_if_consecutive(raw, offset_of, access.transfer.bytes)) {
      measure(raw, offset_of);
    }
  }

  std::uint32_t of_lane(int lane) const { return lowest + distances[lane]; }
  // From the first byte of any lane to the last.
  std::uint64_t extent(std::uint32_t bytes) const { return std::uint64_t{highest - lowest} + bytes; }

  bool aligned_to(std::uint32_t alignment) const {
    if (alignment == 1) return true;
    std::uint32_t bits = lowest;
    for (const std::uint32_t distance : distances) bits |= distance;
    return (bits & (alignment - 1)) == 0;
  }

  // `start` is the host's address for `lowest`.
  LaneLayout layout(const VectorAccess& access, std::byte* start) const {
    Shape shape = lowest == highest ? Shape::kUniform : Shape::kScattered;
    if (consecutive && access.transfer.bytes == kDwordBytes) shape = Shape::kRows;
    return {.start = start, .distances = distances.data(), .lanes = access.lanes, .shape = shape};
  }

  VectorRegister distances;  // from `lowest`
  std::uint32_t lowest;
  std::uint32_t highest;
  bool consecutive = false;  // all lanes are active, and each begins where the one before ends

 private:
  bool measure_if_consecutive(const VectorRegister& raw, auto offset_of, std::uint32_t step) {
    const std::uint32_t first = lowest = offset_of(raw.front());
    highest = offset_of(raw.back());
    if (highest != std::uint64_t{first} + (kLanes - 1) * step) return false;
    std::uint32_t difference = 0;
    std::uint32_t distance = 0;
    for (int lane = 0; lane < kLanes; ++lane, distance += step) {
      difference |= (offset_of(raw[lane]) - first) ^ distance;
      distances[lane] = distance;
    }
    consecutive = difference == 0;
    return consecutive;
  }

  void measure(const VectorRegister& raw, auto offset_of) {
    std::uint32_t low = ~0U;
    std::uint32_t high = 0;
    for (const std::uint32_t value : raw) {
      low = std::min(low, offset_of(value));
      high = std::max(high, offset_of(value));
    }
    for (int lane = 0; lane < kLanes; ++lane) distances[lane] = offset_of(raw[lane]) - low;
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
