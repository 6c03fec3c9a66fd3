#pragma once

#include <optional>

#include "frontend/launch/launch_spec.h"
#include "frontend/launch/run_result.h"
#include "tools/analysis/profile.h"
#include "tools/analysis/recording.h"

namespace gcnsim::tools {

// What to find out about a launch, beyond its result.
struct Observation {
  bool profile = false;
  std::optional<Window> window;  // to record; this brings a profile too, whose instructions a recording names
};

struct ObservedRun {
  frontend::RunResult run;
  std::optional<Profile> profile;
  std::optional<Recording> recording;
};

// As frontend::run_launch, with the same result. Throws InputError if anything is wanted of a functional run, or if
// the window names a CU that the device lacks.
ObservedRun observe_launch(const frontend::LaunchSpec& spec, const frontend::Build& build, const sim::Device& device,
                           const Observation& wanted, std::optional<int> reserve_vgprs = {},
                           sim::RunOptions options = {});

}  // namespace gcnsim::tools
