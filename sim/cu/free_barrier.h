#pragma once

#include "sim/cu/run_ahead.h"

// Implements Ideals::free_barriers: barriers that cost no time, yet allow no race. A wave may execute past a barrier
// only once its whole group has executed up to it. Execution runs ahead of issue, so the first wave to issue a barrier
// makes the others execute up to it, and goes on at once. They spend the time for those instructions later.
namespace gcnsim::sim {

// Call when the wave has issued a barrier.
void arrive_at_free_barrier(Wavefront& wave);

// Executes the rest of the wave's group up to that barrier, and returns whether the wave may go on. It may not if
// another is too far behind, as one that spins on a lock would be. It then waits as it would on hardware.
bool clear_free_barrier(const Wavefront& wave, RunAhead& run_ahead, Cycle now);

}  // namespace gcnsim::sim
