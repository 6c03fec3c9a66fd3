#pragma once

// Whole-register moves, spelt out so that they compile to the host's widest instructions. Left to itself,
// GCC copies a register 16 bytes at a time.

#include <emmintrin.h>

#include <cstdint>

#include "isa/instruction/lanes.h"

namespace gcnsim::isa::valu {

inline constexpr int kChunkLanes = 8;
inline constexpr int kChunks = kLanes / kChunkLanes;
using Chunk [[gnu::vector_size(kChunkLanes * sizeof(std::uint32_t)), gnu::may_alias]] = std::uint32_t;

inline Chunk* chunks(VectorRegister& lanes) { return reinterpret_cast<Chunk*>(&lanes); }
inline const Chunk* chunks(const VectorRegister& lanes) { return reinterpret_cast<const Chunk*>(&lanes); }

inline void copy_register(VectorRegister& to, const VectorRegister& from) {
#pragma GCC unroll 8
  for (int i = 0; i < kChunks; ++i) chunks(to)[i] = chunks(from)[i];
}

inline void broadcast(VectorRegister& to, std::uint32_t value) {
  for (std::uint32_t& lane : to) lane = value;
}

// Makes a lane non-zero where `mask` has its bit.
inline void spread_mask(VectorRegister& to, LaneMask mask) {
  constexpr Chunk kBits{1, 2, 4, 8, 16, 32, 64, 128};
  broadcast(to, static_cast<std::uint32_t>(mask));
  for (int lane = kLanes / 2; lane < kLanes; ++lane) to[lane] = static_cast<std::uint32_t>(mask >> 32);
#pragma GCC unroll 8
  for (int i = 0; i < kChunks; ++i) chunks(to)[i] &= kBits << (i * kChunkLanes % 32);
}

// The mask of lanes that are all ones. The others must be zero.
inline LaneMask gather_mask(const VectorRegister& flags) {
  const auto* quads = reinterpret_cast<const __m128i*>(&flags);
  LaneMask mask = 0;
#pragma GCC unroll 4
  for (int lane = 0; lane < kLanes; lane += 16, quads += 4) {
    const __m128i bytes = _mm_packs_epi16(_mm_packs_epi32(quads[0], quads[1]), _mm_packs_epi32(quads[2], quads[3]));
    mask |= static_cast<LaneMask>(_mm_movemask_epi8(bytes)) << lane;
  }
  return mask;
}

// Copies the lanes that are non-zero in `chosen`.
inline void blend_register(VectorRegister& to, const VectorRegister& from, const VectorRegister& chosen) {
#pragma GCC ivdep
  for (int lane = 0; lane < kLanes; ++lane) {
    const std::uint32_t kept = chosen[lane] == 0 ? ~0U : 0U;
    to[lane] = (to[lane] & kept) | (from[lane] & ~kept);
  }
}

}  // namespace gcnsim::isa::valu
