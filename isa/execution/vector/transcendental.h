#pragma once

// The f32 approximations. They use only IEEE arithmetic, rounded to nearest, so every host gives the same
// bits, and each is within 1 ULP.

#include <numbers>

#include "isa/execution/vector/float_math.h"

namespace gcnsim::isa::valu {

template <std::size_t kTerms>
double polynomial(double x, const std::array<double, kTerms>& coefficients) {
  // Sums the even and odd terms separately, which halves the chain of dependent operations.
  std::array<double, 2> sums{};
#pragma GCC unroll 16
  for (int i = kTerms - 1; i >= 0; --i) {
    sums[i % 2] = i + 2 < int{kTerms} ? sums[i % 2] * (x * x) + coefficients[i] : coefficients[i];
  }
  return sums[0] + x * sums[1];
}

// The coefficients of a series, from the first and the ratio of each to the one before.
template <std::size_t kTerms>
constexpr std::array<double, kTerms> series(double first, auto ratio) {
  std::array<double, kTerms> coefficients{first};
  for (std::size_t n = 1; n < kTerms; ++n) coefficients[n] = coefficients[n - 1] * ratio(static_cast<double>(n));
  return coefficients;
}

inline float reciprocal_root(float x) {
  // Two roundings can miss by more than 1 ULP; a Newton step with an exact residual mends that.
  const float estimate = 1 / std::sqrt(x);
  const float root = x * estimate;
  const float residual = std::fma(-root, estimate, 1.0F) - std::fma(x, estimate, -root) * estimate;
  const float refined = std::fma(0.5F * residual, estimate, estimate);
  return std::isnan(refined) ? estimate : refined;
}

inline float exponential2(float x) {
  static constexpr auto kTaylor = series<8>(1, [](double n) { return std::numbers::ln2 / n; });
  const float bounded = limited(x, -200.0F, 200.0F);
  const float whole = std::rint(bounded);
  auto sum = static_cast<float>(kTaylor.back());
#pragma GCC unroll 8
  for (int i = kTaylor.size() - 2; i >= 0; --i) sum = std::fma(sum, bounded - whole, static_cast<float>(kTaylor[i]));
  const auto exponent = static_cast<I32>(whole);
  return nan_if(std::isnan(x),
                sum * power_of_two<float>(exponent >> 1) * power_of_two<float>(exponent - (exponent >> 1)));
}

// Treats a denormal as zero.
inline float logarithm2(float x) {
  // log(m) = 2 atanh((m - 1) / (m + 1)), with m within a factor of sqrt(2) of 1.
  static constexpr auto kAtanh = series<6>(2 / std::numbers::ln2, [](double n) { return (2 * n - 1) / (2 * n + 1); });
  constexpr int kFractionBits = Format<float>::kFractionBits;
  const I32 exponent = static_cast<I32>(to_bits(x) - to_bits(std::numbers::sqrt2_v<float> / 2)) >> kFractionBits;
  const double mantissa = from_bits(to_bits(x) - static_cast<U32>(exponent << kFractionBits));
  const double ratio = (mantissa - 1) / (mantissa + 1);
  auto result = static_cast<float>(exponent + ratio * polynomial(ratio * ratio, kAtanh));
  result = is_finite(x) ? result : x;
  result = x < 0 ? default_nan<float>() : result;
  return std::abs(x) < kSmallestNormal<float> ? -kInfinity<float> : result;
}

// The sine of an angle of at most a quarter of a turn either way.
inline float sine_near_zero(double turns) {
  constexpr double kTurn = 2 * std::numbers::pi;
  static constexpr auto kTaylor = series<7>(kTurn, [](double n) { return -kTurn * kTurn / (2 * n * (2 * n + 1)); });
  return static_cast<float>(turns * polynomial(turns * turns, kTaylor));
}

// Reduces an angle in turns to [-0.5, 0.5]. Before gfx9 an angle beyond 256 turns counts as 0.
inline float part_turn(float turns, Generation generation) {
  const float limit = generation >= Generation::kGfx9 ? kInfinity<float> : 256.0F;
  const float part = pick(std::abs(turns) < 0.5F, turns, turns - std::rint(turns));  // which keeps a denormal
  return std::abs(turns) > limit ? part - part : part;
}

inline float sine(float turns, Generation generation) {
  const float part = part_turn(turns, generation);
  const float mirrored = std::copysign(0.5F, part) - part;
  const float result = sine_near_zero(std::abs(part) > 0.25F ? mirrored : part);
  return turns == 0 ? turns * 0.5F : result;
}

inline float cosine(float turns, Generation generation) {
  return sine_near_zero(0.25 - std::abs(part_turn(turns, generation)));
}

// v_trig_preop_f64: a 53-bit segment of 2/pi. Segment 0 starts at the first bit that matters for reducing `x`.
double two_over_pi_segment(double x, U32 segment);

}  // namespace gcnsim::isa::valu
