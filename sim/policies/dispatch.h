#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "sim/policies/registry.h"

namespace gcnsim::sim {

// A CU, as the launch that is placing a group sees it.
struct CuOffer {
  int cu;
  int engine;
  int waves;  // resident, of all launches
  bool has_room;
};

// Chooses the CU for each group. Each launch has an instance for each die.
class PlacementPolicy : public Policy {
 public:
  static constexpr std::string_view kDecision = "placement";
  static constexpr bool kIsCopied = true;

  // The index of a CU that has room; at least one has. The list holds the die's CUs that the launch may use, always in
  // the same order, in which neighbours are on different shader engines.
  virtual std::size_t choose(std::span<const CuOffer> cus) = 0;
  // True promises that the choices depend on nothing but the lists so far, and that it counts nothing. A launch may
  // then be sampled.
  virtual bool can_be_projected() const { return false; }
};

// What a CU is doing in one cycle.
struct CuActivity {
  int cu;
  Cycle now;
  int groups;
  int waves;
  int ready_waves;    // that could issue to an ALU, or to LDS
  int waves_waiting;  // for vector memory, or for its queue
};

// Limits the groups on a CU to fewer than would fit. Each CU has its own instance.
class ThrottlePolicy : public Policy {
 public:
  static constexpr std::string_view kDecision = "throttle";

  // Called at the start, and then at least every 128 cycles. Returns the most groups that the CU may hold from now on,
  // at least 1. Those that it already holds go on. If the limits bring every wave to a standstill, the core lifts them.
  virtual int limit(const CuActivity& activity) = 0;
};

}  // namespace gcnsim::sim
