#pragma once

// Arithmetic whose flushing needs more than the shared passes do, on a path that flushes in software. `denormals` is
// what is left to software, so it is kKeep on the other paths, where all this compiles to the plain operation.

#include "isa/execution/vector/float_math.h"

namespace gcnsim::isa::valu {

// The value that a comparison sees.
template <std::floating_point T>
T compared(T value, Denormals denormals) {
  return flushed_if(!keeps_inputs(denormals), value);
}

// `operation(1)`, flushed as x86 would. It calls a result tiny if that is so with no lower limit on the exponent, which
// may be true of one that rounds up to the smallest normal number. `operation(2)` gives twice the result, and tells.
template <std::floating_point T>
T flushed_result(Denormals denormals, auto operation) {
  const T result = operation(T{1});
  if (keeps_outputs(denormals)) return result;
  const bool has_rounded_up =
      (std::abs(result) == kSmallestNormal<T>)&(std::abs(operation(T{2})) < 2 * kSmallestNormal<T>);
  const bool is_tiny = (std::abs(result) < kSmallestNormal<T>) | has_rounded_up;
  return pick(is_tiny, std::copysign(T{0}, result), result);
}

template <std::floating_point T>
T product(T a, T b, Denormals denormals) {
  return flushed_result<T>(denormals, [=](T factor) { return a * factor * b; });
}

// Zero times anything, infinity and NaN included, is zero.
inline float legacy_product(float a, float b, Denormals denormals) {
  const float plain = product(a, b, denormals);
  return ((a == 0) | (b == 0)) ? 0.0F : plain;
}

// The product is rounded, and flushed, before the sum.
inline float unfused(float a, float b, float c, Denormals denormals) { return product(a, b, denormals) + c; }

template <std::floating_point T>
T fused(T a, T b, T c, Denormals denormals) {
  return flushed_result<T>(denormals, [=](T factor) { return std::fma(a * factor, b, c * factor); });
}

inline float narrowed(double value, Denormals denormals) {
  return flushed_result<float>(denormals, [=](float factor) { return static_cast<float>(value * factor); });
}

template <std::floating_point T>
T scaled(T value, I32 exponent, Denormals denormals) {
  constexpr I32 kBeyondAnyRange = 1 << 20;
  const I32 bounded = std::min(exponent, kBeyondAnyRange);
  return flushed_result<T>(denormals, [=](T factor) { return scale(value, bounded + I32{factor != 1}); });
}

}  // namespace gcnsim::isa::valu
