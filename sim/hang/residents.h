#pragma once

#include <cstdint>
#include <vector>

#include "sim/dispatch/wave_setup.h"

namespace gcnsim::sim {

// A wave that has not ended. In a timed run its context may have executed beyond `stands_at`.
struct ResidentWave {
  const WaveContext* context;
  const isa::Instruction* stands_at;
  bool at_barrier = false;
  // At an s_waitcnt that holds it up, the accesses on their way.
  int vmcnt = 0;
  int lgkmcnt = 0;
};

using ResidentGroup = std::vector<ResidentWave>;

// In the order of their ids.
std::vector<ResidentGroup> by_group(std::vector<ResidentWave> waves);

// What is on the device while a run pauses.
struct Residents {
  std::vector<ResidentGroup> groups;
  std::uint64_t unstarted_groups = 0;
  bool may_grow = false;  // another group could start without any of these ending
  Cycle now = 0;
};

}  // namespace gcnsim::sim
