#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/launch/launch_spec.h"
#include "tools/analysis/bottleneck.h"
#include "tools/sweep/jobs.h"

namespace gcnsim::tools {

// The same binary on a device without one of its limits.
struct Lift {
  std::string_view key;    // in JSON: "free_spills"
  std::string_view label;  // in a table: "free spills"
  std::string_view meaning;
  Bottleneck relieves;
  // Changes the device, or returns false if the run never met this limit.
  bool (*apply)(sim::Device& device, const frontend::RunResult& run);
};
std::span<const Lift> lifts();

struct WhatIf {
  const Lift* lift;
  bool applies = false;  // if not, nothing was rerun and the time is the run's own
  std::string failure;   // likewise, if the rerun failed
  double seconds = 0;
  double speed_up = 1;
  bool same_output = true;  // false only for a kernel whose results depend on timing
};

// Reruns `run`, which came of `spec`, in its own mode with each lift. The largest gain comes first.
// Throws InputError if the run is a functional one.
std::vector<WhatIf> what_if(const frontend::LaunchSpec& spec, const frontend::RunResult& run,
                            const JobOptions& options = {});

}  // namespace gcnsim::tools
