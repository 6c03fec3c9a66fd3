#pragma once

// Comparisons that give a bit for each element, which no compiler makes of a loop. SIMDe maps them to SSE2 or NEON.

#include <simde/x86/sse2.h>

#include <cstdint>

#include "isa/host/path.h"
#include "isa/lanes.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace gcnsim::isa {

// Which of 16 bytes equal `wanted`.
inline unsigned equal_bytes(const std::uint8_t* bytes, std::uint8_t wanted) {
  return simde_mm_movemask_epi8(
      simde_mm_cmpeq_epi8(simde_mm_loadu_si128(bytes), simde_mm_set1_epi8(static_cast<std::int8_t>(wanted))));
}

// Which of 4 dwords equal `wanted`.
inline unsigned equal_dwords(const std::uint32_t* dwords, std::uint32_t wanted) {
  return simde_mm_movemask_ps(simde_mm_castsi128_ps(
      simde_mm_cmpeq_epi32(simde_mm_loadu_si128(dwords), simde_mm_set1_epi32(static_cast<std::int32_t>(wanted)))));
}

#ifdef __x86_64__
GCNSIM_AVX512 inline LaneMask gather_mask_with_avx512(const VectorRegister& flags) {
  LaneMask mask = 0;
  for (int lane = 0; lane < kLanes; lane += 16)
    mask |= LaneMask{_mm512_movepi32_mask(_mm512_load_si512(&flags[lane]))} << lane;
  return mask;
}
#endif

// The mask of lanes that are all ones. The others must be zero.
inline LaneMask gather_mask(const VectorRegister& flags, [[maybe_unused]] HostPath path) {
#ifdef __x86_64__
  if (path == HostPath::kAvx512) return gather_mask_with_avx512(flags);
#endif
  const auto eight_from = [&](int lane) {
    return simde_mm_packs_epi32(simde_mm_loadu_si128(&flags[lane]), simde_mm_loadu_si128(&flags[lane + 4]));
  };
  LaneMask mask = 0;
#pragma GCC unroll 4
  for (int lane = 0; lane < kLanes; lane += 16)
    mask |= static_cast<LaneMask>(simde_mm_movemask_epi8(simde_mm_packs_epi16(eight_from(lane), eight_from(lane + 8))))
            << lane;
  return mask;
}

}  // namespace gcnsim::isa
