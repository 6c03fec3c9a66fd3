#pragma once

#include "sim/cu/run_ahead.h"

// Ideals::free_barriers. A wave may not execute past a barrier until its whole group has executed up to it, or it
// would race. But execution runs ahead of issue. So the first wave to issue a barrier has the others execute up to
// it, and goes on at once; they spend the time for those instructions later.
namespace gcnsim::sim {

// The wave has issued a barrier.
void arrive_at_free_barrier(Wavefront& wave);

// Executes the rest of the wave's group up to that barrier, and returns whether the wave may go on. It may not if
// another is too far behind, as one that spins on a lock would be. It then waits as it would on hardware.
bool clear_free_barrier(const Wavefront& wave, RunAhead& run_ahead, Cycle now);

}  // namespace gcnsim::sim
