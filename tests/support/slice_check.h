#pragma once

#include <gtest/gtest.h>

#include "frontend/launch/bound_launch.h"

namespace gcnsim::test {

// A sample that leaps over nothing executes only the kernel's slice, and must still agree with a timed run on every
// figure. `prepare` fills in buffers. Returns false if the launch cannot be sampled.
template <typename Prepare>
bool expect_slice_to_time_alike(frontend::Request spec, const frontend::Build& build, const sim::Device& device,
                                Prepare prepare) {
  const auto run = [&](sim::Mode mode) {
    spec.run.mode = mode;
    spec.run.check = false;
    sim::Gpu gpu(device);
    frontend::BoundLaunch launch(gpu, spec, build);
    prepare(launch);
    return launch.run({.sampling_care = sim::kTimeEverything}).statistics;
  };
  sim::Statistics sliced = run(sim::Mode::kSampled);
  if (!sliced.is_estimate()) return false;
  sliced.sampling.reset();
  const sim::Statistics whole = run(sim::Mode::kTimed);
  EXPECT_TRUE(sliced == whole) << "the slice takes " << sliced.cycles << " cycles, and the kernel " << whole.cycles;
  return true;
}

}  // namespace gcnsim::test
