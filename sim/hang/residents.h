#pragma once

#include <cstdint>
#include <vector>

#include "sim/launch/wave_setup.h"

namespace gcnsim::sim {

// A wave that has not ended. In a timed run its context may have executed beyond `stands_at`.
struct ResidentWave {
  const WaveContext* context;
  const isa::Instruction* stands_at;
  bool at_barrier = false;
  // The accesses in flight, if the wave is stalled at an s_waitcnt.
  int vmcnt = 0;
  int lgkmcnt = 0;
};

using ResidentGroup = std::vector<ResidentWave>;

// Sorts waves into their groups, in order of group id.
std::vector<ResidentGroup> by_group(std::vector<ResidentWave> waves);

// A snapshot of the groups on the device, taken while a run is paused.
struct Residents {
  std::vector<ResidentGroup> groups;
  std::uint64_t unstarted_groups = 0;
  bool may_grow = false;  // another group could start without any of these ending
  Cycle now = 0;
};

}  // namespace gcnsim::sim
