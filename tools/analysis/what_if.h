#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/launch/launch_spec.h"
#include "frontend/launch/run_result.h"
#include "tools/analysis/bottleneck.h"
#include "tools/sweep/jobs.h"

namespace gcnsim::tools {

// A smaller gain from a lift is not worth advice, or ranking exactly.
inline constexpr double kNotableGain = 1.04;

// The same binary on a device without one of its limits.
struct Lift {
  std::string_view key;    // in JSON: "free_spills"
  std::string_view label;  // in a table: "free spills"
  std::string_view meaning;
  Bottleneck relieves;
  // Changes the device, or returns false if the run never met this limit. Throws InputError if it did, but no
  // device can show the gain.
  bool (*apply)(sim::Device& device, const frontend::RunResult& run);
  bool adds_waves = false;
};
std::span<const Lift> lifts();

struct WhatIf {
  const Lift* lift;
  bool applies = false;  // if not, nothing was rerun and the time is the run's own
  std::string failure;   // likewise, if the gain could not be measured
  double seconds = 0;
  double speed_up = 1;
  bool same_output = true;  // false only for a kernel whose results depend on timing
};

// `spec`, to be run again for a time that compares with that of `run`. `device_share` is the part of the CUs that it
// gets.
frontend::LaunchSpec rerun_spec(frontend::LaunchSpec spec, const frontend::RunResult& run, double device_share = 1);

// Reruns `run`, which came of `spec`, in its own mode with each lift. The largest gain comes first.
// Throws InputError if the run is a functional one.
std::vector<WhatIf> what_if(const frontend::LaunchSpec& spec, const frontend::RunResult& run,
                            const JobOptions& options = {});

}  // namespace gcnsim::tools
