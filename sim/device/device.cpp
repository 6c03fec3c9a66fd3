#include "sim/device/device.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "isa/error.h"

namespace gcnsim::sim {

double Parameter::get(const Device& device) const {
  return std::visit([&](auto member) { return static_cast<double>(device.*member); }, field);
}

void Parameter::set(Device& device, double value) const {
  if (std::isnan(value) || value < least || value > most) {
    throw InputError(fmt::format("{} must be between {} and {} ({}), not {}", key, least, most, unit, value));
  }
  if (const auto* count = std::get_if<int Device::*>(&field)) {
    if (value != std::floor(value)) throw InputError(fmt::format("{} must be a whole number, not {}", key, value));
    device.** count = static_cast<int>(value);
  } else {
    device.*std::get<double Device::*>(field) = value;
  }
}

std::span<const Parameter> parameters() {
  static constexpr std::array kParameters{
#define GCNSIM_PARAMETER(type, field, ...) Parameter{&Device::field, __VA_ARGS__},
#include "sim/device/parameters.def"
#undef GCNSIM_PARAMETER
  };
  return kParameters;
}

std::size_t position_of(std::string_view name, std::span<const Alternative> alternatives) {
  return std::ranges::find(alternatives, name, &Alternative::name) - alternatives.begin();
}

std::vector<std::string> Choice::names() const {
  std::vector<std::string> all;
  for (const Alternative& alternative : alternatives()) all.emplace_back(alternative.name);
  return all;
}

}  // namespace gcnsim::sim
