#pragma once

// The fused multiply-add, with a slow fallback in wider precision for the cases that the host's FMA cannot handle.

#include "isa/execution/vector/float_math.h"

namespace gcnsim::isa::valu {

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

// (a * b + c) * factor, rounded once. `factor` is a power of two. On a host without FMA, std::fma is a library
// routine whose own steps go wrong when the host flushes.
template <std::floating_point T>
T fused_on_any_host(T a, T b, T c, Denormals denormals, T factor = 1) {
  if (factor == 1 && denormals == Denormals::kKeep) return std::fma(a, b, c);
  using Wide = std::conditional_t<std::same_as<T, float>, double, __float128>;
  const auto input = [=](T value) -> Wide { return flushed_if(!keeps_inputs(denormals), value); };
  const Wide exact = sum_rounded_to_odd(input(a) * input(b), input(c)) * factor;
  // As the host does, judge tininess as if the exponent had no lower limit.
  const auto lifted = static_cast<T>(exact * 4);
  const bool flush = !keeps_outputs(denormals) && std::abs(lifted) < 4 * kSmallestNormal<T>;
  return flush ? std::copysign(T{0}, lifted) : static_cast<T>(exact);
}

template <typename Operand>
auto fused(Operand a, Operand b, Operand c, Context at) {
  if (at.path == HostPath::kAvx2) return std::fma(+a, +b, +c);
  return fused_on_any_host(+a, +b, +c, mode_for(kTypeOf<decltype(+a)>, at.mode).denormals);
}

}  // namespace gcnsim::isa::valu
