#pragma once

// Integer operations on one lane, kept to 32 bits where possible so that lane loops vectorise well.

#include <algorithm>
#include <limits>

#include "isa/execution/vector/lane_types.h"

namespace gcnsim::isa::valu {

template <std::integral T, std::integral Wide>
T saturate(Wide exact) {
  return static_cast<T>(std::clamp<Wide>(exact, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

template <std::integral T, std::integral Wide>
Saturable<T> saturable(Wide exact) {
  return {static_cast<T>(exact), saturate<T>(exact)};
}

inline Flagged<Saturable<U32>> add_with_carry(U32 a, U32 b, bool carry_in = false) {
  const U32 partial = a + b;
  const U32 sum = partial + U32{carry_in};
  const bool carry = (partial < a) | (sum < partial);
  return {{sum, carry ? ~0U : sum}, carry};
}

inline Flagged<Saturable<U32>> subtract_with_borrow(U32 a, U32 b, bool borrow_in = false) {
  const U32 partial = a - b;
  const U32 difference = partial - U32{borrow_in};
  const bool borrow = (a < b) | (partial < difference);
  return {{difference, borrow ? 0 : difference}, borrow};
}

template <typename T>
T high_product(T a, T b) {
  using Wide = std::conditional_t<std::is_signed_v<T>, I64, U64>;
  return static_cast<T>(Wide{a} * b >> 32);
}

// a * b + c. The flag is bit 64 of the exact result: a carry, or a sign.
template <typename T, typename Wide>
Flagged<Saturable<Split<Wide>>> multiply_add64(T a, T b, Split<Wide> c) {
  const T high = high_product(a, b);
  // Not const, or GCC keeps these in memory and cannot vectorise.
  auto bottom = add_with_carry(static_cast<U32>(a) * static_cast<U32>(b), c.bottom);
  auto top = add_with_carry(high, c.top, bottom.flag);
  Split<Wide> sum{bottom.value.wrapped, static_cast<T>(top.value.wrapped)};
  if constexpr (std::is_signed_v<T>) {
    const bool overflow = ((high ^ sum.top) & (c.top ^ sum.top)) < 0;
    Split<Wide> limit{~static_cast<U32>(high >> 31), high >> 31 ^ std::numeric_limits<T>::max()};
    return {{sum, overflow ? limit : sum}, (overflow ? high : sum.top) < 0};
  } else {
    return {{sum, {top.flag ? ~0U : sum.bottom, top.value.saturated}}, top.flag};
  }
}

inline U32 low24(U32 value) { return value & 0xffffff; }
inline I32 low24(I32 value) { return value << 8 >> 8; }

inline U32 low_bits(U32 count) { return ~(~0U << (count & 31)); }

// Element `index` of a register that holds elements of `kWidth` bits, extended as T is.
template <int kWidth, std::integral T>
T element(T packed, int index) {
  return packed << (32 - kWidth - kWidth * index) >> (32 - kWidth);
}

// Bits [shift + 31 : shift] of the 64-bit value high:low, for a shift below 32.
inline U32 funnel_shift(U32 high, U32 low, U32 shift) { return low >> shift | high << 1 << (31 - shift); }

inline Split<U64> shift_left(Split<U64> value, U32 count) {
  const U32 shift = count & 31;
  const U32 bottom = value.bottom << shift;
  const U32 top = value.top << shift | value.bottom >> 1 >> (31 - shift);
  const bool far = (count & 32) != 0;
  return {far ? 0 : bottom, far ? bottom : top};
}

template <typename T>
Split<T> shift_right(Split<T> value, U32 count) {
  const U32 bottom = funnel_shift(value.top, value.bottom, count & 31);
  const auto top = value.top >> (count & 31);
  const auto fill = value.top >> 31 >> 1;
  const bool far = (count & 32) != 0;
  return {far ? static_cast<U32>(top) : bottom, far ? fill : top};
}

// AVX2 has no population count.
inline U32 count_ones(U32 value) {
  value -= value >> 1 & 0x55555555;
  value = (value & 0x33333333) + (value >> 2 & 0x33333333);
  value = (value + (value >> 4)) & 0x0f0f0f0f;
  value += value >> 8;
  return (value + (value >> 16)) & 63;
}

// These two give all ones for 0.
inline U32 zeros_above(U32 value) {
  U32 smeared = value | value >> 1;
  smeared |= smeared >> 2;
  smeared |= smeared >> 4;
  smeared |= smeared >> 8;
  smeared |= smeared >> 16;
  return count_ones(~smeared) | ((smeared & 1) - 1);
}

inline U32 zeros_below(U32 value) { return count_ones(~value & (value - 1)) | -U32{value == 0}; }

inline U32 reversed(U32 value) {
  const auto swap = [&](U32 mask, int shift) { value = (value & mask) << shift | (value >> shift & mask); };
  swap(0x55555555, 1);
  swap(0x33333333, 2);
  swap(0x0f0f0f0f, 4);
  swap(0x00ff00ff, 8);
  swap(0x0000ffff, 16);
  return value;
}

}  // namespace gcnsim::isa::valu
