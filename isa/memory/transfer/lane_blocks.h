#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "isa/instruction/lanes.h"

namespace gcnsim::isa {

// Eight lanes in one host vector. These loops are spelt out because GCC turns plain ones into slow memcpy calls.
inline constexpr int kBlockLanes = 8;
using LaneBlock [[gnu::vector_size(32), gnu::aligned(1), gnu::may_alias]] = std::uint32_t;

// The block that starts at `lane` of a register, or of memory with the same layout.
inline LaneBlock& block_at(void* row, int lane) {
  return *reinterpret_cast<LaneBlock*>(static_cast<std::byte*>(row) + lane * sizeof(std::uint32_t));
}
inline const LaneBlock& block_at(const void* row, int lane) { return block_at(const_cast<void*>(row), lane); }

// Copies those lanes of `from` whose bits are set in the low byte of `lanes`.
inline void blend_block(LaneBlock& to, const LaneBlock& from, LaneMask lanes) {
  constexpr LaneBlock kBits{1, 2, 4, 8, 16, 32, 64, 128};
  to = (kBits & static_cast<std::uint32_t>(lanes)) == kBits ? from : to;
}

inline void copy_row(void* to, const void* from, LaneMask lanes) {
  if (lanes == kAllLanes) {
#pragma GCC unroll 8
    for (int lane = 0; lane < kLanes; lane += kBlockLanes) block_at(to, lane) = block_at(from, lane);
  } else {
    for (int lane = 0; lane < kLanes; lane += kBlockLanes) {
      blend_block(block_at(to, lane), block_at(from, lane), lanes >> lane);
    }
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
