#pragma once

// Whole-register moves, written so that they compile to the path's widest instructions.

#include <cstdint>

#include "isa/lanes.h"

namespace gcnsim::isa::valu {

inline constexpr int kHalfLanes = kLanes / 2;

// Takes two lanes at a time, since GCC would turn a plain loop into a memcpy of 16 bytes at a time.
template <typename To, typename From>
void copy_lanes(To* to, const From* from) {
#pragma GCC ivdep
#pragma GCC unroll 8
  for (int lane = 0; lane < kHalfLanes; ++lane) {
    const std::uint32_t low = from[lane];
    const std::uint32_t high = from[lane + kHalfLanes];
    to[lane] = low;
    to[lane + kHalfLanes] = high;
  }
}

// Calls `visit(lane, is_set)` for every lane.
inline void for_each_bit(LaneMask mask, auto visit) {
  static constexpr auto kBits = [] {
    std::array<std::uint32_t, kHalfLanes> bits{};
    for (int lane = 0; lane < kHalfLanes; ++lane) bits[lane] = 1U << lane;
    return bits;
  }();
  for (int first = 0; first < kLanes; first += kHalfLanes) {
    const auto half = static_cast<std::uint32_t>(mask >> first);
#pragma GCC ivdep
    for (int lane = 0; lane < kHalfLanes; ++lane) visit(first + lane, half & kBits[lane]);
  }
}

// Copies only the lanes in `chosen`, though it rewrites the others with what they hold.
template <typename To, typename From>
void blend_lanes(To* to, const From* from, LaneMask chosen) {
  for_each_bit(chosen, [=](int lane, std::uint32_t is_set) {
    const std::uint32_t kept = is_set == 0 ? ~0U : 0U;
    to[lane] = (to[lane] & kept) | (from[lane] & ~kept);
  });
}

inline void copy_register(VectorRegister& to, const VectorRegister& from) { copy_lanes(to.data(), from.data()); }

inline void blend_register(VectorRegister& to, const VectorRegister& from, LaneMask chosen) {
  blend_lanes(to.data(), from.data(), chosen);
}

inline void broadcast(VectorRegister& to, std::uint32_t value) {
  for (std::uint32_t& lane : to) lane = value;
}

// Makes a lane non-zero where `mask` has its bit.
inline void spread_mask(VectorRegister& to, LaneMask mask) {
  for_each_bit(mask, [&to](int lane, std::uint32_t is_set) { to[lane] = is_set; });
}

}  // namespace gcnsim::isa::valu
