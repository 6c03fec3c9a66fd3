#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/device/device.h"
#include "sim/memory/line.h"
#include "sim/policies/unit.h"

namespace gcnsim::sim {

// A policy knows a wave by its rank in age on its SIMD, 0 being the oldest. Bit n stands for the wave of rank n.
using WaveSet = std::uint64_t;

// The waves that could issue to one unit in this turn. The core has already applied holds and s_setprio.
struct Candidates {
  WaveSet ready;  // never empty
  Unit unit;
  Cycle now;
  // Each resident wave's number in order of dispatch, by rank. Unlike its rank, it never changes.
  std::span<const std::uint64_t> numbers;
};

// What a vector load found in its CU's L1.
struct LoadOutcome {
  int wave;
  Cycle now;
  int lines;
  std::span<const Line> missed;  // those that were neither cached nor on their way
};

// Chooses among a SIMD's ready waves. Each SIMD has its own instance for each launch. It must not use floating
// point, because the simulated kernel has the host's rounding mode.
class SchedulingPolicy {
 public:
  virtual ~SchedulingPolicy() = default;

  // The rank of one of the `ready` waves, which then issues. Any other answer ends the run with an error.
  virtual int pick(const Candidates& candidates) = 0;

  // Called before a wave's vector load competes. Returns the cycles until the next call, or 0 to let it compete. After
  // `policy.hold_limit` cycles on hold, a load competes without a call, so no hold can deadlock.
  virtual Cycle hold_load(int /*wave*/, Cycle /*now*/) { return 0; }
  // A vector load has issued. Those that bypass L1 are not reported.
  virtual void loaded(const LoadOutcome& /*load*/) {}

  // A new wave takes the last rank; when one ends, the younger ones move up.
  virtual void arrived() {}
  virtual void departed(int /*wave*/) {}
};

struct PolicyKind {
  std::string name;
  std::string meaning;
  std::unique_ptr<SchedulingPolicy> (*make)(const Device& device);
};

// Call while the program starts, as the initialiser of a variable. Throws std::logic_error if the name is taken.
bool register_policy(PolicyKind kind);

// A policy with tunables has a constructor that takes the Device.
template <typename Policy>
bool register_policy(std::string name, std::string meaning = {}) {
  const auto make = [](const Device& device) -> std::unique_ptr<SchedulingPolicy> {
    if constexpr (std::constructible_from<Policy, const Device&>) {
      return std::make_unique<Policy>(device);
    } else {
      return std::make_unique<Policy>();
    }
  };
  return register_policy({std::move(name), std::move(meaning), make});
}

// GCN's own rule, which the core applies without a call.
inline constexpr std::string_view kOldestFirst = "oldest";

// The registered policies, by name.
std::vector<Alternative> schedulers();
// Throws std::out_of_range for a name that validate() would refuse.
const PolicyKind& find_policy(const std::string& name);

}  // namespace gcnsim::sim
