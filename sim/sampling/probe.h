#pragma once

#include <cstdint>

#include "sim/modes/job.h"
#include "sim/sampling/work_profile.h"

namespace gcnsim::sim {

// How many instructions there were of the kinds that tell one phase of a kernel from another.
struct InstructionMix {
  double all = 0;
  double branch = 0;
  double vector_memory = 0;
  double lds = 0;
  double buffer_bytes = 0;  // that those accesses move, other than in scratch

  // Whether each kind's share is within `tolerance` of the other's, or too small to matter.
  bool resembles(const InstructionMix& other, double tolerance) const;
};

// What running some of a launch's groups to their ends, without timing, tells about all of it.
struct Probe {
  WorkProfile work;
  InstructionMix mix;
  std::uint64_t signature = 0;  // of the launch, and of the paths and addresses that the groups took
};

// Both leave memory as it was. The first goes on for as long as groups differ enough to matter.
Probe probe(const Job& job);
bool probably_exceeds(const Job& job, double instructions);

}  // namespace gcnsim::sim
