#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/cu/unit.h"
#include "sim/device/device.h"

namespace gcnsim::sim {

// Bit n stands for a SIMD's n-th oldest wave.
using WaveSet = std::uint64_t;

// The waves that could issue to one unit in this turn. The core has already applied s_setprio.
struct Candidates {
  WaveSet ready;  // never empty
  Unit unit;
  Cycle now;
  // Each resident wave's number in order of dispatch, oldest first. Unlike its bit, it never changes.
  std::span<const std::uint64_t> numbers;
};

// Chooses among a SIMD's ready waves. Each SIMD has its own instance. It must not use floating point,
// because the simulated kernel has the host's rounding mode.
class SchedulingPolicy {
 public:
  virtual ~SchedulingPolicy() = default;
  // One of the bits of `ready`. That wave always issues.
  virtual int pick(const Candidates& candidates) = 0;
};

struct PolicyKind {
  std::string name;
  std::unique_ptr<SchedulingPolicy> (*make)();
};

// Call while the program starts, as the initialiser of a variable.
bool register_policy(PolicyKind kind);

template <typename Policy>
bool register_policy(std::string name) {
  return register_policy(
      {std::move(name), []() -> std::unique_ptr<SchedulingPolicy> { return std::make_unique<Policy>(); }});
}

std::vector<std::string> policy_names();
// Throws InputError for an unknown name.
const PolicyKind& find_policy(std::string_view name);

}  // namespace gcnsim::sim
