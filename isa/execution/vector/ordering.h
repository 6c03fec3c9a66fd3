#pragma once

// The minimum, maximum and median expressions, for every integer and float type.

#include "isa/execution/vector/float_math.h"

namespace gcnsim::isa::valu {

enum class Extreme : std::uint8_t { kMin, kMax };

// v_min and v_max. A NaN loses to a number, except that IEEE mode passes on a signalling one; -0 is below +0. It needs
// FloatRules::retries_on_nan.
template <Extreme kWanted, typename Operand>
Operand extreme(Operand first, Operand second, const Context& context) {
  using T = decltype(+first);
  using Bits = typename Format<T>::Bits;
  using SignedBits = typename Format<T>::SignedBits;
  const T a = first;
  const T b = second;
  const Bits signal = context.mode.ieee() ? Format<T>::kQuiet : 0;
  const auto signals = [&](T value) { return std::isnan(value) & ((~to_bits(value) & signal) != 0); };
  // Before gfx9 denormals pass through, whatever the mode.
  const bool flush = (context.generation >= Generation::kGfx9) & !is_f16(kTypeOf<Operand>) &
                     (mode_for(kTypeOf<Operand>, context.mode).denormals != Denormals::kKeep);

  // As integers, floats keep their order unless both are negative.
  const auto x = static_cast<SignedBits>(to_bits(a));
  const auto y = static_cast<SignedBits>(to_bits(b));
  const SignedBits smaller = (x & y) < 0 ? std::max(x, y) : std::min(x, y);
  T chosen = std::bit_cast<T>(kWanted == Extreme::kMin ? smaller : x ^ y ^ smaller);
  if (context.thorough) {
    chosen = pick(std::isnan(b), a, chosen);
    chosen = pick(std::isnan(a), b, chosen);
    chosen = pick(signals(b), from_bits(to_bits(b) | signal), chosen);
    chosen = pick(signals(a), from_bits(to_bits(a) | signal), chosen);
  } else {
    chosen = nan_if(std::isunordered(a, b), chosen);
  }
  return flushed_if(flush, chosen);
}

template <std::integral T>
struct IntegerOrder {
  static constexpr auto kMin = [](T a, T b) { return std::min(a, b); };
  static constexpr auto kMax = [](T a, T b) { return std::max(a, b); };
  static constexpr auto kMin3 = [](T a, T b, T c) { return kMin(kMin(a, b), c); };
  static constexpr auto kMax3 = [](T a, T b, T c) { return kMax(kMax(a, b), c); };
  static constexpr auto kMedian = [](T a, T b, T c) { return kMax(kMin(a, b), kMin(kMax(a, b), c)); };
};

template <typename T>
struct FloatOrder {
  static constexpr auto kMin = [](T a, T b, Context at) { return extreme<Extreme::kMin>(a, b, at); };
  static constexpr auto kMax = [](T a, T b, Context at) { return extreme<Extreme::kMax>(a, b, at); };
  static constexpr auto kMin3 = [](T a, T b, T c, Context at) { return kMin(kMin(a, b, at), c, at); };
  static constexpr auto kMax3 = [](T a, T b, T c, Context at) { return kMax(kMax(a, b, at), c, at); };
  // If any operand is NaN, the result is the minimum.
  static constexpr auto kMedian = [](T a, T b, T c, Context at) -> T {
    const T lower = kMin(a, b, at);
    const auto least = +kMin(lower, c, at);
    const auto middle = +kMax(lower, kMin(kMax(a, b, at), c, at), at);
    return at.thorough ? pick(std::isunordered(+a, +b) | std::isnan(+c), least, middle) : middle;
  };
};

}  // namespace gcnsim::isa::valu
