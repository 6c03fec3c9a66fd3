#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "isa/target.h"

namespace gcnsim::sim {

// A time or a duration in shader clocks.
using Cycle = std::int64_t;

// Every hardware number that the model uses.
struct Device {
  std::string name;
  const isa::Target* target = nullptr;
  std::string scheduler;  // the name of a scheduling policy

#define GCNSIM_PARAMETER(type, field, ...) type field{};
#include "sim/device/parameters.def"
#undef GCNSIM_PARAMETER

  double seconds(Cycle cycles) const { return static_cast<double>(cycles) / (clock_mhz * 1e6); }
  // What a profiling event would report for a launch of this length.
  double launch_seconds(Cycle cycles) const { return seconds(cycles) + launch_overhead_us * 1e-6; }
};

struct Parameter {
  std::variant<int Device::*, double Device::*> field;
  std::string_view key;
  std::string_view unit;
  double least;
  double most;
  std::string_view meaning;

  double get(const Device& device) const;
  // Throws InputError if the value is out of range, or a fraction where a count is needed.
  void set(Device& device, double value) const;
};

std::span<const Parameter> parameters();

// Throws InputError if no such hardware could be built.
void validate(const Device& device);

}  // namespace gcnsim::sim
