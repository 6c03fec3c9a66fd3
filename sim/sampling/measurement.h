#pragma once

#include <vector>

#include "sim/memory/l2_cache.h"
#include "sim/modes/job.h"
#include "sim/sampling/probe.h"

namespace gcnsim::sim {

// How long a timed run must go on to show its steady state.
struct Effort {
  double instructions;
  double round;  // the instructions of as many groups as are resident together
};

// A timed run that was stopped in its steady state, at three moments.
struct Measurement {
  Statistics settled;  // the ramp-up is over; where possible, whole rounds before `stopped`
  Statistics halfway;
  Statistics stopped;
  std::vector<double> progress;  // of the first groups, in order of dispatch, while none had finished
  bool representative = false;   // what ran from `settled` on was like the kernel as a whole

  // Instructions in a cycle.
  double rate() const { return rate_between(settled, stopped); }
  // How much the two halves of the steady state disagree on that, as a share of it.
  double unsteadiness() const;

 private:
  static double rate_between(const Statistics& from, const Statistics& to);
};

// Times the job's groups for `effort`, or longer if they have not yet done all that `mix` holds. It leaves
// memory as it was, and L2 with what the groups brought.
Measurement measure(const Job& job, L2Cache& l2, Cycle start, Effort effort, const InstructionMix& mix);

}  // namespace gcnsim::sim
