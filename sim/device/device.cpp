#include "sim/device/device.h"

#include <fmt/format.h>

#include <cmath>

#include "isa/error.h"
#include "sim/device/roster.h"

namespace gcnsim::sim {

namespace {

Roster<Parameter>& parameter_roster() {
  static Roster<Parameter>& roster = *[] {
    auto* own = new Roster<Parameter>(512, "parameters");
#define GCNSIM_PARAMETER(type, field, ...) own->add({&Device::field, __VA_ARGS__});
#include "sim/device/parameters.def"
#undef GCNSIM_PARAMETER
    return own;
  }();
  return roster;
}

}  // namespace

bool Parameter::is_whole() const {
  return is_declared() ? std::get<Declared>(field).is_whole : std::holds_alternative<int Device::*>(field);
}

double Parameter::get(const Device& device) const {
  if (const auto* count = std::get_if<int Device::*>(&field)) return device.**count;
  if (const auto* real = std::get_if<double Device::*>(&field)) return device.**real;
  const auto set = device.declared_values.find(key);
  return set != device.declared_values.end() ? set->second : std::get<Declared>(field).usual;
}

void Parameter::set(Device& device, double value) const {
  if (std::isnan(value) || value < least || value > most) {
    throw InputError(fmt::format("{} must be between {} and {} ({}), not {}", key, least, most, unit, value));
  }
  if (is_whole() && value != std::floor(value))
    throw InputError(fmt::format("{} must be a whole number, not {}", key, value));
  if (const auto* count = std::get_if<int Device::*>(&field)) {
    device.** count = static_cast<int>(value);
  } else if (const auto* real = std::get_if<double Device::*>(&field)) {
    device.** real = value;
  } else {
    device.declared_values[std::string(key)] = value;
  }
}

std::span<const Parameter> parameters() { return parameter_roster().all(); }

const Parameter& add_parameter(const Parameter& parameter) {
  const std::size_t index = parameter_roster().add(parameter);
  return parameters()[index];
}

std::vector<std::string> Choice::names() const {
  std::vector<std::string> all;
  for (const Alternative& alternative : alternatives()) all.emplace_back(alternative.name);
  return all;
}

}  // namespace gcnsim::sim
