#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "isa/execution/vector/registers.h"

namespace gcnsim::isa {

// Eight lanes in one host vector.
inline constexpr int kBlockLanes = 8;
using LaneBlock [[gnu::vector_size(32), gnu::aligned(1), gnu::may_alias]] = std::uint32_t;

// The block that starts at `lane` of a register, or of memory with the same layout.
inline LaneBlock& block_at(void* row, int lane) {
  return *reinterpret_cast<LaneBlock*>(static_cast<std::byte*>(row) + lane * sizeof(std::uint32_t));
}
inline const LaneBlock& block_at(const void* row, int lane) { return block_at(const_cast<void*>(row), lane); }

// Either may be a register, or memory with the same layout.
inline void copy_row(void* to, const void* from, LaneMask lanes) {
  struct [[gnu::packed, gnu::may_alias]] Unaligned {
    std::uint32_t value;
    operator std::uint32_t() const { return value; }
    void operator=(std::uint32_t stored) { value = stored; }
  };
  if (lanes == kAllLanes) {
    valu::copy_lanes(static_cast<Unaligned*>(to), static_cast<const Unaligned*>(from));
  } else {
    valu::blend_lanes(static_cast<Unaligned*>(to), static_cast<const Unaligned*>(from), lanes);
  }
}

template <typename Visit>
void for_each_lane(LaneMask lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

// Like for_each_lane(), with a second copy of `visit` that makes a full wave quicker.
template <typename Visit>
void for_each_lane_unrolled(LaneMask lanes, Visit visit) {
  if (lanes != kAllLanes) return for_each_lane(lanes, visit);
#pragma GCC unroll 8
  for (int lane = 0; lane < kLanes; ++lane) visit(lane);
}

}  // namespace gcnsim::isa
