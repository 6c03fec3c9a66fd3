#pragma once

// The C++ types in which a row's expression sees one lane. They give the row its Signature.

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "isa/execution/wave.h"
#include "isa/instruction/operand_codes.h"
#include "isa/integers.h"

namespace gcnsim::isa::valu {

using U128 = std::array<U32, 4>;

// An f16 operand, held as a float. Shared passes widen the sources and round the result.
struct F16 {
  float value;

  F16(float wide) : value(wide) {}
  operator float() const { return value; }
};

// A source of v_mad_mix* or v_fma_mix*: f16 or f32, as op_sel_hi says.
struct Mixed {
  float value;

  operator float() const { return value; }
};

// Two 16-bit values in one register, or two floats in a pair of registers.
template <typename T>
struct Packed {
  T low;
  T high;
};

// A 64-bit integer as two 32-bit halves, as its registers hold it. That spares a loop the shuffles to join and split
// them.
template <typename T>
struct Split {
  U32 bottom;
  std::conditional_t<std::is_signed_v<T>, I32, U32> top;
};

// An integer result, with the saturated value to use if the clamp bit is set.
template <typename T>
struct Saturable {
  T wrapped;
  T saturated;
};

// A result together with the lane's bit of a mask, such as a carry. A plain bool result is only that bit, and a bool
// parameter is the lane's bit of a mask operand.
template <typename T>
struct Flagged {
  T value;
  bool flag;
};

// An optional last parameter, for expressions that depend on more than their operands.
struct Context {
  int lane;
  Mode mode;
  Generation generation;
  LaneMask vcc;
  // These two are constants within a loop, so that testing them costs nothing.
  Denormals denormals;  // the flushing that is left to software; see flushing.h
  bool thorough;        // see FloatRules::retries_on_nan
};

// The operand type for a C++ type, or Type::kNone if it is not an operand.
template <typename T>
inline constexpr Type kTypeOf = Type::kNone;
// clang-format off
template <> inline constexpr Type kTypeOf<bool> = Type::kMask;
template <> inline constexpr Type kTypeOf<U16> = Type::kU16;
template <> inline constexpr Type kTypeOf<I16> = Type::kI16;
template <> inline constexpr Type kTypeOf<F16> = Type::kF16;
template <> inline constexpr Type kTypeOf<Mixed> = Type::kF16;
template <> inline constexpr Type kTypeOf<U32> = Type::kU32;
template <> inline constexpr Type kTypeOf<I32> = Type::kI32;
template <> inline constexpr Type kTypeOf<float> = Type::kF32;
template <> inline constexpr Type kTypeOf<U64> = Type::kU64;
template <> inline constexpr Type kTypeOf<I64> = Type::kI64;
template <> inline constexpr Type kTypeOf<double> = Type::kF64;
template <> inline constexpr Type kTypeOf<U128> = Type::kB128;
template <> inline constexpr Type kTypeOf<Packed<U16>> = Type::kPackedU16;
template <> inline constexpr Type kTypeOf<Packed<I16>> = Type::kPackedI16;
template <> inline constexpr Type kTypeOf<Packed<F16>> = Type::kPackedF16;
template <> inline constexpr Type kTypeOf<Packed<float>> = Type::kPackedF32;
template <typename T> inline constexpr Type kTypeOf<Split<T>> = kTypeOf<T>;
template <typename T> inline constexpr Type kTypeOf<Saturable<T>> = kTypeOf<T>;
template <typename T> inline constexpr Type kTypeOf<Packed<Saturable<T>>> = kTypeOf<Packed<T>>;
template <typename T> inline constexpr Type kTypeOf<Flagged<T>> = kTypeOf<T>;

template <typename T> inline constexpr bool kSaturates = false;
template <typename T> inline constexpr bool kSaturates<Saturable<T>> = true;
template <typename T> inline constexpr bool kSaturates<Packed<T>> = kSaturates<T>;
template <typename T> inline constexpr bool kSaturates<Flagged<T>> = kSaturates<T>;

template <typename T> inline constexpr bool kHasFlag = std::same_as<T, bool>;
template <typename T> inline constexpr bool kHasFlag<Flagged<T>> = true;
// clang-format on

constexpr bool is_f16(Type type) { return type == Type::kF16 || type == Type::kPackedF16; }
constexpr bool is_f32(Type type) { return type == Type::kF32 || type == Type::kPackedF32; }
constexpr bool is_float_pair(Type type) { return type == Type::kPackedF16 || type == Type::kPackedF32; }
constexpr bool is_float(Type type) { return is_f16(type) || is_f32(type) || type == Type::kF64; }
// Into one register.
constexpr bool is_packed(Type type) {
  return type == Type::kPackedU16 || type == Type::kPackedI16 || type == Type::kPackedF16;
}

// One lane of an operand that starts at `registers`. A Packed<F16> takes a register for each float.
template <typename T>
T load_lane(const VectorRegister* registers, int lane) {
  const U32 first = registers[0][lane];
  if constexpr (std::same_as<T, U128>) {
    return {first, registers[1][lane], registers[2][lane], registers[3][lane]};
  } else if constexpr (is_float_pair(kTypeOf<T>)) {
    return {std::bit_cast<float>(first), std::bit_cast<float>(registers[1][lane])};
  } else if constexpr (is_packed(kTypeOf<T>)) {
    return {static_cast<decltype(T::low)>(first), static_cast<decltype(T::high)>(first >> 16)};
  } else if constexpr (requires { T::top; }) {
    return {first, static_cast<decltype(T::top)>(registers[1][lane])};
  } else if constexpr (sizeof(T) == sizeof(U64)) {
    return std::bit_cast<T>(U64{registers[1][lane]} << 32 | first);
  } else if constexpr (is_float(kTypeOf<T>)) {
    return T{std::bit_cast<float>(first)};
  } else {
    return static_cast<T>(first);
  }
}

template <typename T>
void store_lane(VectorRegister* registers, int lane, T value) {
  if constexpr (std::same_as<T, U128>) {
    for (std::size_t i = 0; i < value.size(); ++i) registers[i][lane] = value[i];
  } else if constexpr (is_float_pair(kTypeOf<T>)) {
    store_lane(registers, lane, value.low);
    store_lane(registers + 1, lane, value.high);
  } else if constexpr (is_packed(kTypeOf<T>)) {
    registers[0][lane] = static_cast<U32>(value.high) << 16 | static_cast<U16>(value.low);
  } else if constexpr (requires { value.top; }) {
    registers[0][lane] = value.bottom;
    registers[1][lane] = static_cast<U32>(value.top);
  } else if constexpr (sizeof(T) == sizeof(U64)) {
    registers[0][lane] = static_cast<U32>(std::bit_cast<U64>(value));
    registers[1][lane] = static_cast<U32>(std::bit_cast<U64>(value) >> 32);
  } else if constexpr (is_float(kTypeOf<T>)) {
    registers[0][lane] = std::bit_cast<U32>(static_cast<float>(value));
  } else {
    registers[0][lane] = static_cast<std::make_unsigned_t<T>>(value);
  }
}

// Two neighbouring lanes of a register, as one word. Joining halves this way needs no shuffle.
inline U64 load_lane_pair(const VectorRegister& lanes, int first) {
  U64 pair = 0;
  std::memcpy(&pair, &lanes[first], sizeof pair);
  return pair;
}

inline void store_lane_pair(VectorRegister& lanes, int first, U64 pair) {
  std::memcpy(&lanes[first], &pair, sizeof pair);
}

// Turns the low and high halves of two lanes into those lanes' 64-bit values, or the reverse.
inline std::array<U64, 2> transposed(U64 first, U64 second) {
  constexpr U64 kLow = 0xffffffff;
  return {(first & kLow) | second << 32, first >> 32 | (second & ~kLow)};
}

// The plain value within a result.
template <bool kClamp, typename T>
auto value_of(T result) {
  if constexpr (requires { result.flag; }) {
    return value_of<kClamp>(result.value);
  } else if constexpr (requires { result.wrapped; }) {
    return kClamp ? result.saturated : result.wrapped;
  } else if constexpr (requires { result.low.wrapped; }) {
    return Packed<decltype(result.low.wrapped)>{value_of<kClamp>(result.low), value_of<kClamp>(result.high)};
  } else {
    return result;
  }
}

}  // namespace gcnsim::isa::valu
