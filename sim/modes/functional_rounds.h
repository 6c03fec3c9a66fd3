#pragma once

#include "sim/launch/statistics.h"
#include "sim/modes/thread_plan.h"

namespace gcnsim::sim {

// Runs a launch's groups without timing on several threads, a round of consecutive groups at a time. It undoes a round
// that turns out to need one thread, and stops there. Returns the statistics of the groups before that.
Statistics run_in_rounds(const Job& job, ThreadPlan plan);

}  // namespace gcnsim::sim
