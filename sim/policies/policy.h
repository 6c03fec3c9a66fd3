#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "sim/device/line.h"
#include "sim/policies/registry.h"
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

// Chooses among a SIMD's ready waves. Each SIMD has its own instance.
class SchedulingPolicy : public Policy {
 public:
  static constexpr std::string_view kDecision = "scheduler";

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

// GCN's own rule, which the core applies without a call.
inline constexpr std::string_view kOldestFirst = "oldest";

}  // namespace gcnsim::sim
