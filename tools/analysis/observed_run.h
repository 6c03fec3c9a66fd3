#pragma once

#include <optional>

#include "frontend/launch/run_result.h"
#include "tools/analysis/profile.h"
#include "tools/analysis/recording.h"

namespace gcnsim::tools {

struct ObservedRun {
  frontend::RunResult run;
  std::optional<Profile> profile;
  std::optional<Recording> recording;
};

// As frontend::run_launch, with the same result. Throws InputError if anything is wanted of a functional run, or if
// the window names a CU that the device lacks.
ObservedRun observe_launch(const frontend::Request& request, const frontend::Build& build, const sim::Device& device,
                           const Observation& wanted, sim::RunOptions options = {},
                           const std::vector<frontend::Assignment>& dumps = {});

}  // namespace gcnsim::tools
