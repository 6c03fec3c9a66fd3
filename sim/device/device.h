#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "isa/target.h"

namespace gcnsim::sim {

// A time or a duration in shader clocks.
using Cycle = std::int64_t;

// Switches that each remove one hardware limit, to measure what it costs. They change times, never results.
struct Ideals {
  bool free_vector_alu = false;    // vector ALU instructions take no time, and wait for no unit
  bool free_scalar_alu = false;    // the same for scalar ALU instructions
  bool free_matrix_unit = false;   // and for matrix instructions
  bool free_agpr_spills = false;   // and for the moves that spill to AGPRs and back
  bool free_scratch = false;       // an access to scratch is done as soon as it has issued
  bool free_fetch = false;         // every instruction is in its wave's buffer in time
  bool free_barriers = false;      // no wave waits at a barrier, yet none races: see cu/free_barrier.h
  bool no_bank_conflicts = false;  // in LDS
  bool endless_l1 = false;         // L1 looks up any number of lines in a cycle
  bool near_scalar_l2 = false;     // a scalar load's trip to L2 takes no time, while a fetch's still does
};

// Every hardware number that the model uses.
struct Device {
  std::string name;
  const isa::Target* target = nullptr;
  Ideals ideals;

#define GCNSIM_CHOICE(field, ...) std::string field;
#include "sim/device/choices.def"
#undef GCNSIM_CHOICE

#define GCNSIM_PARAMETER(type, field, ...) type field{};
#include "sim/device/parameters.def"
#undef GCNSIM_PARAMETER

  std::map<std::string, double, std::less<>> declared_values;  // those of plug-ins' parameters that have been set

  double seconds(Cycle cycles) const { return static_cast<double>(cycles) / (clock_mhz * 1e6); }
  Cycle cycles_in(double ns) const { return std::llround(ns * clock_mhz / 1000); }
  // What a profiling event would report for a launch of this length.
  double launch_seconds(Cycle cycles) const { return seconds(cycles) + launch_overhead_us * 1e-6; }
};

struct Parameter {
  // A plug-in's, which has no field.
  struct Declared {
    double usual;
    bool is_whole;
  };

  std::variant<int Device::*, double Device::*, Declared> field;
  std::string_view key;
  std::string_view unit;
  double least;
  double most;
  std::string_view meaning;

  bool is_declared() const { return std::holds_alternative<Declared>(field); }
  bool is_whole() const;
  double get(const Device& device) const;
  // Throws InputError if the value is out of range, or a fraction where a count is needed.
  void set(Device& device, double value) const;
};

// gcnsim's own, and then those of plug-ins.
std::span<const Parameter> parameters();
const Parameter& add_parameter(const Parameter& parameter);

struct Alternative {
  std::string_view name;
  std::string_view meaning;
};

// A setting whose value is the name of one of its alternatives.
struct Choice {
  std::string Device::* field;
  std::string_view key;
  std::vector<Alternative> (*alternatives)();
  std::string_view meaning;

  std::vector<std::string> names() const;
};

std::span<const Choice> choices();

// Throws InputError if no such hardware could be built.
void validate(const Device& device);

}  // namespace gcnsim::sim
