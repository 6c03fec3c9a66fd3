#pragma once

// The helpers around a Newton-Raphson division. They follow the Vega manual, except for the three errors that
// docs/reference/instruction-set.md lists. Scale and fixup need FloatRules::retries_on_nan.

#include "isa/execution/vector/flushing.h"
#include "isa/host/numbers.h"

namespace gcnsim::isa::valu {

// The power of two that moves an operand away from overflow and underflow.
template <typename T>
inline constexpr int kDivisionShift = std::same_as<T, float> ? 64 : 128;

// Whether both operands are so far from the ends of the range that no special case applies.
template <std::floating_point T>
bool is_ordinary_division(T denominator, T numerator) {
  constexpr T kBound = power_of_two<T>(std::same_as<T, float> ? 47 : 383);
  const auto moderate = [](T value) { return (std::abs(value) < kBound) & (std::abs(value) > 1 / kBound); };
  return moderate(denominator) & moderate(numerator);
}

// `value` is the numerator or the denominator. The flag says that only one of the two is scaled, so that
// v_div_fmas must scale the quotient back.
template <std::floating_point T>
Flagged<T> division_scale(T value, T denominator, T numerator, Context at) {
  if (!at.thorough) {
    const bool is_plain = is_ordinary_division(denominator, numerator) & (std::abs(value) >= kSmallestNormal<T>);
    return {nan_if(!is_plain, value), false};
  }

  constexpr T kUp = power_of_two<T>(kDivisionShift<T>);
  constexpr T kDown = 1 / kUp;
  constexpr T kOne = 1;
  constexpr T kHuge = 1 / kSmallestNormal<T>;
  constexpr int kWidestGap = std::same_as<T, float> ? 96 : 768;
  const bool no_zero = (numerator != 0) & (denominator != 0);
  const bool huge_quotient = biased_exponent(numerator) - biased_exponent(denominator) >= kWidestGap;
  const bool tiny_quotient = (std::abs(numerator) * kHuge < std::abs(denominator)) & is_finite(denominator);
  const bool tiny_reciprocal = (std::abs(denominator) > kHuge) & is_finite(denominator);

  // Each case overrides those above it.
  T factor = pick(biased_exponent(numerator) <= (std::same_as<T, float> ? 23 : 53), kUp, kOne);
  factor = pick(tiny_quotient, pick(value == numerator, kUp, kOne), factor);
  factor = pick(tiny_reciprocal, pick(tiny_quotient & (value != denominator), kOne, kDown), factor);
  factor = pick(std::abs(denominator) < kSmallestNormal<T>, kUp, factor);
  factor = pick(huge_quotient, pick(value == denominator, kUp, kOne), factor);
  return {pick(no_zero, product(value, factor, at.denormals), default_nan<T>()),
          static_cast<bool>(no_zero & (huge_quotient | tiny_quotient))};
}

// Rounds to odd: the last bit is set if the sum is inexact, so that a second rounding is still correct.
template <typename Wide>
Wide sum_rounded_to_odd(Wide a, Wide b) {
  const Wide sum = a + b;
  const Wide error = a * a > b * b ? (a - sum) + b : (b - sum) + a;
  const auto bits = std::bit_cast<std::conditional_t<sizeof(Wide) == sizeof(U64), U64, unsigned __int128>>(sum);
  const bool exact = !(error < 0 || error > 0);
  if (exact || bits % 2 == 1) return sum;
  return std::bit_cast<Wide>((error < 0) == (sum < 0) ? bits + 1 : bits - 1);
}

// (a * b + c) * factor, rounded once. `factor` is a power of two.
template <std::floating_point T>
T fused_and_scaled(T a, T b, T c, T factor, Denormals denormals) {
  using Wide = std::conditional_t<std::same_as<T, float>, double, Float128>;
  const Wide exact = sum_rounded_to_odd<Wide>(Wide{a} * b, c) * factor;
  return flushed_result<T>(denormals, [=](T twice) { return static_cast<T>(exact * twice); });
}

// The last fused step. If the quotient `c` was scaled, this scales it back.
template <std::floating_point T>
T division_fused(T a, T b, T c, Context at) {
  constexpr T kUp = power_of_two<T>(kDivisionShift<T>);
  const bool is_scaled = (at.vcc >> at.lane & 1) != 0;
  const T factor = std::abs(c) >= 2 ? kUp : 1 / kUp;
  return fused_and_scaled<T>(a, b, c, is_scaled ? factor : 1, at.denormals);
}

// Gives the quotient its sign, and replaces it where the iteration cannot work.
template <std::floating_point T>
T division_fixup(T quotient, T denominator, T numerator, Context at) {
  const auto sign = (to_bits(denominator) ^ to_bits(numerator)) & Format<T>::kSign;
  const auto with_sign = [&](T magnitude) { return from_bits(to_bits(magnitude) | sign); };
  if (!at.thorough) {
    return nan_if(!(is_ordinary_division(denominator, numerator) & is_finite(quotient)), with_sign(std::abs(quotient)));
  }

  constexpr int kVanishingGap = -Format<T>::kBias - Format<T>::kFractionBits;
  const bool to_infinity = (compared(denominator, at.denormals) == 0) | (std::abs(numerator) == kInfinity<T>);
  const bool to_zero = (compared(numerator, at.denormals) == 0) | (std::abs(denominator) == kInfinity<T>);
  const bool underflows = biased_exponent(numerator) - biased_exponent(denominator) < kVanishingGap;
  // An overflowing or underflowing product gives the result that the rounding mode requires.
  const T bound = underflows ? kSmallestNormal<T> : kLargest<T>;
  const T out_of_range = product(with_sign(bound), bound, at.denormals);

  // Each case overrides those above it.
  T result = (underflows | !is_finite(quotient)) ? out_of_range : with_sign(std::abs(quotient));
  result = to_zero ? with_sign(0) : result;
  result = to_infinity ? with_sign(kInfinity<T>) : result;
  result = (to_zero & to_infinity) ? default_nan<T>() : result;
  result = std::isnan(denominator) ? denominator : result;
  return quieted(std::isnan(numerator) ? numerator : result);
}

}  // namespace gcnsim::isa::valu
