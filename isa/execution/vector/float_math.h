#pragma once

// Float operations on one lane. They choose by selects, not branches or calls, so that lane loops vectorise.

#include <algorithm>
#include <cmath>
#include <limits>

#include "isa/execution/vector/float_rules.h"

namespace gcnsim::isa::valu {

template <std::floating_point T>
struct Format {
  using Bits = std::conditional_t<std::same_as<T, float>, U32, U64>;
  using SignedBits = std::make_signed_t<Bits>;

  static constexpr int kFractionBits = std::numeric_limits<T>::digits - 1;
  static constexpr int kBias = std::numeric_limits<T>::max_exponent - 1;
  static constexpr int kSpecialExponent = 2 * kBias + 1;
  static constexpr Bits kSign = ~(~Bits{0} >> 1);
  static constexpr Bits kExponent = Bits{kSpecialExponent} << kFractionBits;
  static constexpr Bits kQuiet = Bits{1} << (kFractionBits - 1);
  // The result of an invalid operation.
  static constexpr Bits kDefaultNan = kSign | kExponent | kQuiet;
};

template <typename T>
inline constexpr T kInfinity = std::numeric_limits<T>::infinity();
template <typename T>
inline constexpr T kLargest = std::numeric_limits<T>::max();
template <typename T>
inline constexpr T kSmallestNormal = std::numeric_limits<T>::min();

inline U32 to_bits(float value) { return std::bit_cast<U32>(value); }
inline U64 to_bits(double value) { return std::bit_cast<U64>(value); }
inline float from_bits(U32 bits) { return std::bit_cast<float>(bits); }
inline double from_bits(U64 bits) { return std::bit_cast<double>(bits); }

template <std::floating_point T>
T default_nan() {
  return from_bits(Format<T>::kDefaultNan);
}

template <std::floating_point T>
auto biased_exponent(T value) {
  return static_cast<typename Format<T>::SignedBits>((to_bits(value) & Format<T>::kExponent) >>
                                                     Format<T>::kFractionBits);
}

// `exponent` must be that of a normal number.
template <std::floating_point T>
constexpr T power_of_two(typename Format<T>::SignedBits exponent) {
  return std::bit_cast<T>((exponent + Format<T>::kBias) << Format<T>::kFractionBits);
}

template <std::floating_point T>
bool is_finite(T value) {
  return std::abs(value) < kInfinity<T>;
}

template <std::floating_point T>
T quieted(T value) {
  return std::isnan(value) ? from_bits(to_bits(value) | Format<T>::kQuiet) : value;
}

template <std::floating_point T>
T flushed_if(bool flush, T value) {
  using Bits = typename Format<T>::Bits;
  const Bits dropped = flush ? ~Format<T>::kSign : 0;
  return from_bits(to_bits(value) & ~(dropped & -Bits{(to_bits(value) & Format<T>::kExponent) == 0}));
}

// Selects with bit masks. Long chains of ?: become branches, and the host's minimum would flush denormals.
template <std::floating_point T>
T pick(bool first, T a, T b) {
  const auto mask = -typename Format<T>::Bits{first};
  return from_bits((to_bits(a) & mask) | (to_bits(b) & ~mask));
}

template <std::floating_point T>
T nan_if(bool condition, T value) {
  return from_bits(to_bits(value) | -typename Format<T>::Bits{condition});
}

// Clamps a value. NaN becomes `low`.
template <std::floating_point T>
T limited(T value, T low, T high) {
  const T raised = value > low ? value : low;
  return raised < high ? raised : high;
}

template <std::floating_point T>
struct Decomposed {
  T mantissa;  // of magnitude in [0.5, 1), unless the value is zero or not finite
  typename Format<T>::SignedBits exponent;
};

template <std::floating_point T>
Decomposed<T> decompose(T value) {
  using SignedBits = typename Format<T>::SignedBits;
  constexpr SignedBits kLift = 64;  // makes any denormal normal
  const bool tiny = std::abs(value) < kSmallestNormal<T>;
  const T lifted = value * power_of_two<T>(kLift);
  const T normal = tiny ? lifted : value;
  const bool ordinary = (normal != 0) & is_finite(normal);
  const T mantissa = from_bits((to_bits(normal) & ~Format<T>::kExponent) | to_bits(T{0.5}));
  const SignedBits exponent = biased_exponent(normal) - (Format<T>::kBias - 1) - (tiny ? kLift : 0);
  return {ordinary ? mantissa : normal, ordinary ? exponent : 0};
}

// value * 2^exponent, rounded once.
inline float scale(float value, I32 exponent) {
  return static_cast<float>(value * power_of_two<double>(std::clamp(exponent, -400, 400)));
}

inline double scale(double value, I32 exponent) {
  auto parts = decompose(value);
  const I32 total = std::clamp(static_cast<I32>(parts.exponent) + std::clamp(exponent, -4000, 4000), -2000, 2000);
  return parts.mantissa * power_of_two<double>(total >> 1) * power_of_two<double>(total - (total >> 1));
}

// value - floor(value), kept below 1 even where the subtraction would round up to 1.
template <std::floating_point T>
T fraction(T value, T below_one = 1 - std::numeric_limits<T>::epsilon() / 2) {
  const T difference = std::abs(value - std::floor(value));
  return difference > below_one ? below_one : difference;
}

// Truncates and saturates. NaN gives 0.
template <std::integral Integer, std::floating_point T>
Integer to_integer(T value) {
  constexpr Integer kMax = std::numeric_limits<Integer>::max();
  constexpr auto kLow = static_cast<T>(std::numeric_limits<Integer>::min());
  constexpr auto kBeyond = static_cast<T>(I64{kMax} + 1);
  constexpr T kHigh = kBeyond * (1 - std::numeric_limits<T>::epsilon() / 2);
  const T bounded = limited(std::isnan(value) ? 0 : value, kLow, kHigh);
  Integer whole = 0;
  if constexpr (std::same_as<Integer, U32>) {
    // The host converts only to signed integers.
    constexpr T kHalfway = kBeyond / 2;
    const T offset = bounded >= kHalfway ? kHalfway : 0;
    whole = static_cast<U32>(static_cast<I32>(bounded - offset)) | static_cast<U32>(static_cast<I32>(-offset));
  } else {
    whole = static_cast<Integer>(static_cast<I32>(bounded));
  }
  constexpr bool kReachesMax = std::numeric_limits<T>::digits >= std::numeric_limits<Integer>::digits;
  return !kReachesMax && value >= kBeyond ? kMax : whole;
}

// The bit of a v_cmp_class mask that stands for `value`.
template <std::floating_point T>
U32 class_bit(T value, T smallest_normal = kSmallestNormal<T>) {
  using SignedBits = typename Format<T>::SignedBits;
  const auto magnitude = static_cast<SignedBits>(to_bits(value) & ~Format<T>::kSign);
  const auto reaches = [&](auto bits) { return SignedBits{magnitude >= static_cast<SignedBits>(bits)}; };
  // Bits 2 to 9 run from -infinity to +infinity, with the zeros at 5 and 6.
  const SignedBits from_zero = reaches(1) + reaches(to_bits(smallest_normal)) + reaches(Format<T>::kExponent);
  const SignedBits number = static_cast<SignedBits>(to_bits(value)) < 0 ? 5 - from_zero : 6 + from_zero;
  const SignedBits nan = reaches(Format<T>::kExponent | Format<T>::kQuiet);
  return static_cast<U32>(reaches(Format<T>::kExponent + 1) != 0 ? nan : number);
}

}  // namespace gcnsim::isa::valu
