#pragma once

#include <span>

#include "sim/dispatch/wave_setup.h"
#include "sim/run_options.h"

namespace gcnsim::sim {

struct StuckWave {
  const WaveContext* context;
  const isa::Instruction* instruction;
};

// The fault for a launch that has outrun its limit, with where its waves stand.
Fault watchdog_fault(const WaveSetup& setup, Cycle max_cycles, std::span<const StuckWave> waves);

}  // namespace gcnsim::sim
