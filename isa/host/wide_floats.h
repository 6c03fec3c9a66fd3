#pragma once

// Float instructions that only the wide paths have. Where there are no such paths, they are declared and never used.

#include <cstdint>

#include "isa/host/path.h"
#include "isa/lanes.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace gcnsim::isa {

template <typename T, int kCount>
using HostVector [[gnu::vector_size(kCount * sizeof(T))]] = T;

// Rounds each lane's float to an f16 in its low half, by the host's mode.
GCNSIM_AVX2 inline void narrow_halves(VectorRegister& lanes);
// Widens the two f16 values of each lane. A signalling NaN becomes quiet.
GCNSIM_AVX2 inline void widen_halves(const VectorRegister& pairs, Lanes<float>& low, Lanes<float>& high);

#ifdef __x86_64__

GCNSIM_AVX2 inline void narrow_halves(VectorRegister& lanes) {
  for (int lane = 0; lane < kLanes; lane += 8) {
    auto* eight = reinterpret_cast<__m256i*>(&lanes[lane]);
    *eight = _mm256_cvtepu16_epi32(_mm256_cvtps_ph(_mm256_castsi256_ps(*eight), _MM_FROUND_CUR_DIRECTION));
  }
}

GCNSIM_AVX2 inline void widen_halves(const VectorRegister& pairs, Lanes<float>& low, Lanes<float>& high) {
  const __m256i low_halves_first =
      _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15));
#pragma GCC unroll 8
  for (int lane = 0; lane < kLanes; lane += 8) {
    const __m256i packed = *reinterpret_cast<const __m256i*>(&pairs[lane]);
    const __m256i halves = _mm256_permute4x64_epi64(_mm256_shuffle_epi8(packed, low_halves_first), 0b11'01'10'00);
    _mm256_store_ps(&low[lane], _mm256_cvtph_ps(_mm256_castsi256_si128(halves)));
    _mm256_store_ps(&high[lane], _mm256_cvtph_ps(_mm256_extracti128_si256(halves, 1)));
  }
}

// Each adds `a` times `b` to `sum`, with one rounding.
GCNSIM_AVX512 inline void fuse(HostVector<float, 16>& sum, float a, const HostVector<float, 16>& b) {
  sum = _mm512_fmadd_ps(_mm512_set1_ps(a), b, sum);
}
GCNSIM_AVX2 inline void fuse(HostVector<float, 8>& sum, float a, const HostVector<float, 8>& b) {
  sum = _mm256_fmadd_ps(_mm256_set1_ps(a), b, sum);
}
GCNSIM_AVX2 inline void fuse(HostVector<float, 4>& sum, float a, const HostVector<float, 4>& b) {
  sum = _mm_fmadd_ps(_mm_set1_ps(a), b, sum);
}
GCNSIM_AVX2 inline void fuse(HostVector<double, 4>& sum, double a, const HostVector<double, 4>& b) {
  sum = _mm256_fmadd_pd(_mm256_set1_pd(a), b, sum);
}

#else

inline void narrow_halves(VectorRegister& /*lanes*/) { __builtin_unreachable(); }
inline void widen_halves(const VectorRegister& /*pairs*/, Lanes<float>& /*low*/, Lanes<float>& /*high*/) {
  __builtin_unreachable();
}

#endif

}  // namespace gcnsim::isa
