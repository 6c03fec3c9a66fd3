#pragma once

#include <bit>
#include <concepts>
#include <cstdint>

namespace gcnsim::sim {

template <std::integral T>
constexpr T divide_up(T value, T divisor) {
  return value / divisor + static_cast<T>(value % divisor != 0);
}

template <std::integral T>
constexpr T round_up(T value, T multiple) {
  return divide_up(value, multiple) * multiple;
}

constexpr int exact_log2(int power_of_two) { return std::countr_zero(static_cast<unsigned>(power_of_two)); }

// Division by a device's count of sets or slices, which is nearly always a power of two.
class Divisor {
 public:
  explicit Divisor(int value)
      : value_(static_cast<std::uint32_t>(value)), shift_(std::has_single_bit(value_) ? exact_log2(value) : -1) {}

  std::uint32_t value() const { return value_; }
  std::uint32_t quotient(std::uint32_t n) const { return shift_ >= 0 ? n >> shift_ : n / value_; }
  std::uint32_t remainder(std::uint32_t n) const { return shift_ >= 0 ? n & (value_ - 1) : n % value_; }

 private:
  std::uint32_t value_;
  int shift_;
};

}  // namespace gcnsim::sim
