#pragma once

// Conversions between f16 bits and float. No f16 value is a float denormal, so the host's flushing never
// disturbs them.

#include "isa/execution/vector/float_math.h"

namespace gcnsim::isa::valu {

inline constexpr float kSmallestNormalF16 = 0x1p-14F;
inline constexpr float kLargestF16 = 65504;
inline constexpr int kF16FractionShift = 13;
inline constexpr U32 kF16Sign = 0x8000;
inline constexpr U32 kF16Exponent = 0x7c00;
inline constexpr U32 kF16Rebias = (127 - 15) << 23;

// Exact, even for a signalling NaN. Ignores the upper half of `bits`.
inline float widen_f16(U32 bits, bool flush) {
  const U32 exponent = bits & kF16Exponent;
  const U32 shifted = (bits & (kF16Sign - 1)) << kF16FractionShift;
  const float denormal = static_cast<float>(static_cast<I32>(shifted)) * (flush ? 0.0F : 0x1p-37F);
  const U32 normal = shifted + (exponent == kF16Exponent ? 2 * kF16Rebias : kF16Rebias);
  return from_bits(to_bits(pick(exponent == 0, denormal, from_bits(normal))) | (bits & kF16Sign) << 16);
}

// Rounds to a value that f16 can hold, by the host's rounding mode.
inline float round_to_f16(float value, bool flush) {
  // Adding `shifter` pushes the bits that f16 lacks out of the float, so the host rounds them off.
  const float binade = limited(from_bits(to_bits(value) & Format<float>::kExponent), kSmallestNormalF16, 0x1p16F);
  const float shifter = std::copysign(binade * 0x1p13F, value);
  const float rounded = (value + shifter) - shifter;
  // Overflows a float to learn whether this mode and sign round to infinity or to the largest number.
  const float overflowed = is_finite(rounded * 0x1p113F) ? kLargestF16 : kInfinity<float>;
  float magnitude = std::abs(rounded);
  magnitude = magnitude > kLargestF16 ? overflowed : magnitude;
  magnitude = magnitude < (flush ? kSmallestNormalF16 : 0.0F) ? 0.0F : magnitude;
  return std::isnan(value) ? value : std::copysign(magnitude, value);
}

// `value` must be one that f16 can hold. A NaN is quieted, and keeps the top of its payload.
inline U32 f16_bits(float value) {
  const float magnitude = std::abs(value);
  const U32 normal = (to_bits(magnitude) - kF16Rebias) >> kF16FractionShift;
  const auto denormal = static_cast<U32>(static_cast<I32>(limited(magnitude, 0.0F, 1.0F) * 0x1p24F));
  const U32 special = to_bits(quieted(value)) >> kF16FractionShift & (kF16Sign - 1);
  const U32 finite = magnitude < kSmallestNormalF16 ? denormal : normal;
  return (is_finite(value) ? finite : special) | (to_bits(value) >> 16 & kF16Sign);
}

// Returns a float that rounds to the same f16 as the exact a * b + c does. A double is wide enough for that, and is
// then narrowed with a sticky last bit, which records whether anything was dropped.
inline F16 fused_f16(F16 a, F16 b, F16 c) {
  const double sum = double{a * b} + double{c};
  constexpr U64 kDropped = (U64{1} << 29) - 1;
  const U64 sticky = (to_bits(sum) & kDropped) + kDropped;
  return static_cast<float>(from_bits((to_bits(sum) | sticky) & ~kDropped));
}

}  // namespace gcnsim::isa::valu
