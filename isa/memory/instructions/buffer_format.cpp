#include "isa/memory/instructions/buffer_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "isa/error.h"
#include "isa/execution/vector/f16.h"

namespace gcnsim::isa {
namespace {

// Component widths by data format. The manuals' names list the same widths from the highest component down.
constexpr std::array<std::array<int, 4>, 16> kComponentWidths{{
    {},
    {8},
    {16},
    {8, 8},
    {32},
    {16, 16},
    {11, 11, 10},
    {10, 11, 11},
    {2, 10, 10, 10},
    {10, 10, 10, 2},
    {8, 8, 8, 8},
    {32, 32},
    {16, 16, 16, 16},
    {32, 32, 32},
    {32, 32, 32, 32},
    {},
}};

constexpr std::uint32_t field_mask(int bits) { return ~0U >> (32 - bits); }
constexpr std::int32_t signed_field(std::uint32_t field, int bits) {
  return static_cast<std::int32_t>(field << (32 - bits)) >> (32 - bits);
}

float component_from_half(std::uint32_t half) { return valu::widen_f16(half, false); }
std::uint32_t nearest_half_component(float value) { return valu::f16_bits(valu::round_to_f16(value, false)); }
std::uint32_t truncated_half_component(float value) {
  const std::uint32_t nearest = nearest_half_component(value);
  return std::abs(component_from_half(nearest)) > std::abs(value) ? nearest - 1 : nearest;
}

// Floats of 10 and 11 bits are halves without the sign and the lowest bits.
constexpr int bits_short_of_half(int bits) { return bits == 16 ? 0 : 15 - bits; }

std::uint32_t float_to_register(std::uint32_t field, int bits, bool halves) {
  if (bits == 32) return halves ? truncated_half_component(std::bit_cast<float>(field)) : field;
  const std::uint32_t half = field << bits_short_of_half(bits);
  return halves ? half : std::bit_cast<std::uint32_t>(component_from_half(half));
}

std::uint32_t float_to_field(float value, int bits) {
  if (bits == 32) return std::bit_cast<std::uint32_t>(value);
  if (bits < 16 && std::signbit(value) && !std::isnan(value)) return 0;
  return truncated_half_component(value) >> bits_short_of_half(bits);
}

std::uint32_t normalise(float value, double lowest, std::uint32_t scale) {
  return std::isnan(value) ? 0 : static_cast<std::uint32_t>(std::llrint(std::clamp<double>(value, lowest, 1) * scale));
}

}  // namespace

BufferFormat::BufferFormat(std::uint32_t data_format, std::uint32_t number_format, bool halves, Intent intent)
    : widths_(kComponentWidths.at(data_format)), number_(static_cast<Number>(number_format)), halves_(halves) {
  const bool too_narrow = std::ranges::any_of(widths_, [](int bits) { return bits != 0 && bits < 10; });
  const bool load_only = number_ == Number::kUscaled || number_ == Number::kSscaled || number_ == Number::kSnormOpenGl;
  if (components() == 0 || (number_ == Number::kFloat && too_narrow) || (load_only && intent != Intent::kLoad)) {
    throw Fault(fmt::format("data format {} with number format {} cannot be {}", data_format, number_format,
                            intent == Intent::kLoad ? "loaded" : "stored"));
  }
}

int BufferFormat::components() const { return static_cast<int>(std::ranges::find(widths_, 0) - widths_.begin()); }

std::uint32_t BufferFormat::bytes() const { return std::reduce(widths_.begin(), widths_.end()) / 8; }

std::uint32_t BufferFormat::one() const {
  return number_ == Number::kUint || number_ == Number::kSint ? 1 : from_real(1);
}

std::uint32_t BufferFormat::from_real(double value) const {
  const auto single = static_cast<float>(value);
  return halves_ ? nearest_half_component(single) : std::bit_cast<std::uint32_t>(single);
}

std::uint32_t BufferFormat::to_register(std::uint32_t field, int bits) const {
  const double largest = field_mask(bits);
  const std::int32_t with_sign = signed_field(field, bits);
  switch (number_) {
    case Number::kUnorm:
      return from_real(field / largest);
    case Number::kSnorm:
      return from_real(std::max(with_sign / std::floor(largest / 2), -1.0));
    case Number::kSnormOpenGl:
      return from_real((2.0 * with_sign + 1) / largest);
    case Number::kUscaled:
      return from_real(field);
    case Number::kSscaled:
      return from_real(with_sign);
    case Number::kUint:
      return field;
    case Number::kSint:
      return with_sign;
    default:
      return float_to_register(field, bits, halves_);
  }
}

std::uint32_t BufferFormat::to_field(std::uint32_t value, int bits) const {
  const float real = halves_ ? component_from_half(value) : std::bit_cast<float>(value);
  const auto largest_signed = static_cast<std::int32_t>(field_mask(bits) / 2);
  switch (number_) {
    case Number::kUnorm:
      return normalise(real, 0, field_mask(bits));
    case Number::kSnorm:
      return normalise(real, -1, largest_signed);
    case Number::kUint:
      return std::min(value, field_mask(bits));
    case Number::kSint:
      return std::clamp(signed_field(value, halves_ ? 16 : 32), -largest_signed - 1, largest_signed);
    default:
      return float_to_field(real, bits);
  }
}

// No component crosses from one dword to the next.
Components BufferFormat::unpack(const LaneBytes& element) const {
  const auto words = std::bit_cast<Components>(element);
  Components values{};
  for (int i = 0, first_bit = 0; i < components(); first_bit += widths_[i++]) {
    values[i] = to_register(words[first_bit / 32] >> first_bit % 32 & field_mask(widths_[i]), widths_[i]);
  }
  return values;
}

LaneBytes BufferFormat::pack(const Components& values) const {
  Components words{};
  for (int i = 0, first_bit = 0; i < components(); first_bit += widths_[i++]) {
    words[first_bit / 32] |= (to_field(values[i], widths_[i]) & field_mask(widths_[i])) << first_bit % 32;
  }
  return std::bit_cast<LaneBytes>(words);
}

}  // namespace gcnsim::isa
