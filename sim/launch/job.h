#pragma once

#include "isa/memory/address_space.h"
#include "sim/launch/run_options.h"
#include "sim/launch/wave_setup.h"

namespace gcnsim::sim {

// A launch that is ready to run, in any mode. Whenever a run pauses, the host has its default float mode.
struct Job {
  const Device& device;
  const Launch& launch;
  const RunOptions& options;
  const WaveSetup& setup;
  isa::Machine& machine;

  // The same job with only some of its groups, perhaps on another device.
  Job part(const WaveSetup& groups, const Device& on) const { return {on, launch, options, groups, machine}; }

  void report(std::uint64_t done, std::uint64_t total) const {
    if (options.progress) options.progress(done, total);
  }
};

}  // namespace gcnsim::sim
