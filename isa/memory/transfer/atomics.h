#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "isa/execution/vector/float_math.h"
#include "isa/memory/transfer/lane_blocks.h"
#include "isa/memory/transfer/transfer.h"

// What each atomic operation leaves in memory, for LDS, buffer, flat and scalar instructions alike.
// Values are unsigned integers of 32 or 64 bits, whatever they stand for.
namespace gcnsim::isa::atomics {

template <typename T>
using SignedOf = std::make_signed_t<T>;
template <typename T>
using FloatOf = std::conditional_t<sizeof(T) == sizeof(float), float, double>;

// Floats are compared by their bits, so that the host's denormal mode plays no part.
template <typename T>
bool is_nan(T bits) {
  return std::isnan(std::bit_cast<FloatOf<T>>(bits));
}
template <typename T>
SignedOf<T> float_rank(T bits) {
  return static_cast<SignedOf<T>>(SignedOf<T>(bits) < 0 ? bits ^ ~T{0} >> 1 : bits);
}
template <typename T>
bool floats_equal(T a, T b) {
  return (a == b && !is_nan(a)) || (a | b) << 1 == 0;
}

inline constexpr auto kSwap = [](auto /*old*/, auto data) { return data; };
inline constexpr auto kAdd = [](auto old, auto data) { return old + data; };
inline constexpr auto kSubtract = [](auto old, auto data) { return old - data; };
inline constexpr auto kReverseSubtract = [](auto old, auto data) { return data - old; };
inline constexpr auto kIncrement = [](auto old, auto limit) { return old >= limit ? 0 : old + 1; };
inline constexpr auto kDecrement = [](auto old, auto limit) { return old == 0 || old > limit ? limit : old - 1; };
inline constexpr auto kAnd = [](auto old, auto data) { return old & data; };
inline constexpr auto kOr = [](auto old, auto data) { return old | data; };
inline constexpr auto kXor = [](auto old, auto data) { return old ^ data; };
inline constexpr auto kUnsignedMin = [](auto old, auto data) { return std::min(old, data); };
inline constexpr auto kUnsignedMax = [](auto old, auto data) { return std::max(old, data); };
inline constexpr auto kSignedMin = []<typename T>(T old, T data) { return T(std::min<SignedOf<T>>(old, data)); };
inline constexpr auto kSignedMax = []<typename T>(T old, T data) { return T(std::max<SignedOf<T>>(old, data)); };
inline constexpr auto kFloatMin = [](auto old, auto data) {
  return !is_nan(data) && (is_nan(old) || float_rank(data) < float_rank(old)) ? data : old;
};
inline constexpr auto kFloatMax = [](auto old, auto data) {
  return !is_nan(data) && (is_nan(old) || float_rank(data) > float_rank(old)) ? data : old;
};
// The host must keep denormals. Of two NaNs the old one stays, where each host would choose by rules of its own.
template <Denormals kDenormals>
struct FloatAddition {
  template <typename T>
  T operator()(T old, T data) const {
    using namespace valu;
    const auto input = [](T bits) { return flushed_if(!keeps_inputs(kDenormals), from_bits(bits)); };
    const FloatOf<T> sum = flushed_if(!keeps_outputs(kDenormals), input(old) + input(data));
    if (!std::isnan(sum)) return to_bits(sum);
    return (is_nan(old) ? old : is_nan(data) ? data : Format<FloatOf<T>>::kDefaultNan) | Format<FloatOf<T>>::kQuiet;
  }
};
template <Denormals kDenormals>
inline constexpr FloatAddition<kDenormals> kFloatAdd;

inline constexpr auto kMaskOr = [](auto old, auto mask, auto bits) { return (old & ~mask) | bits; };
inline constexpr auto kWrap = [](auto old, auto step, auto size) { return old >= step ? old - step : old + size; };
inline constexpr auto kCompareSwap = [](auto old, auto data, auto expected) { return old == expected ? data : old; };
inline constexpr auto kFloatCompareSwap = [](auto old, auto data, auto expected) {
  return floats_equal(old, expected) ? data : old;
};
// DS instructions take the two arguments the other way round.
inline constexpr auto kCompareStore = [](auto old, auto expected, auto data) {
  return kCompareSwap(old, data, expected);
};
inline constexpr auto kFloatCompareStore = [](auto old, auto expected, auto data) {
  return kFloatCompareSwap(old, data, expected);
};
// Each dword whose top bit is set is stored, without that bit.
inline constexpr auto kConditionalExchange = [](std::uint64_t old, std::uint64_t data) {
  const std::uint64_t chosen = (data >> 31 & 0x1'0000'0001) * 0xffff'ffff;
  return (old & ~chosen) | (data & chosen & 0x7fff'ffff'7fff'ffff);
};

// Whether repeating an operation leaves the same value in any order.
template <const auto& kOperation, typename Operation = std::remove_cvref_t<decltype(kOperation)>>
inline constexpr bool kCommutes = [](auto... commuting) {
  return (std::is_same_v<Operation, decltype(commuting)> || ...);
}(kAdd, kSubtract, kAnd, kOr, kXor, kUnsignedMin, kUnsignedMax, kSignedMin, kSignedMax);

}  // namespace gcnsim::isa::atomics

namespace gcnsim::isa {

// Applies an atomic operation lane by lane, from the lowest.
template <const auto& kOperation, typename T>
struct Atomic {
  using Value = T;
  static constexpr Intent kIntent = Intent::kAtomic;
  static constexpr std::uint8_t kBytes = sizeof(T);
  static constexpr bool kCommutes = atomics::kCommutes<kOperation>;
  static constexpr int kArguments = std::is_invocable_v<decltype(kOperation), T, T> ? 1 : 2;

  // Returns the old value.
  static T apply(std::byte* memory, T data, T second) {
    const T old = read_unaligned<T>(memory);
    if constexpr (kArguments == 1) {
      write_unaligned<T>(memory, kOperation(old, data));
    } else {
      write_unaligned<T>(memory, kOperation(old, data, second));
    }
    return old;
  }

  static void move(const LaneLayout& layout, const Registers& registers) {
    for_each_lane(layout.lanes, [layout, registers](int lane) {
      const T second = kArguments == 2 ? argument(registers.second, lane) : 0;
      const T old = apply(layout.at(lane), argument(registers.data, lane), second);
      if (registers.dst == nullptr) return;
      registers.dst[0][lane] = static_cast<std::uint32_t>(old);
      if constexpr (kBytes > kDwordBytes) registers.dst[1][lane] = static_cast<std::uint32_t>(old >> 32);
    });
  }

 private:
  static T argument(const VectorRegister* first, int lane) {
    if constexpr (kBytes > kDwordBytes) return T{first[1][lane]} << 32 | first[0][lane];
    return first[0][lane];
  }
};

}  // namespace gcnsim::isa
