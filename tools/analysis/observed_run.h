#pragma once

#include <optional>

#include "frontend/launch/launch_team.h"
#include "tools/analysis/profile.h"
#include "tools/analysis/recording.h"

namespace gcnsim::tools {

struct ObservedRun {
  frontend::RunResult run;
  std::optional<Profile> profile;
  std::optional<Recording> recording;
  std::vector<Profile> other_profiles;  // of the launches that ran beside it

  const Profile& profile_of(std::size_t launch) const {
    return launch == 0 ? profile.value() : other_profiles[launch - 1];
  }
  const std::string& kernel_of(std::size_t launch) const { return profile_of(launch).listing.build.kernel.name; }
};

// As frontend::run_launch or run_together, with the same result. Throws InputError if anything is wanted of a
// functional run, or if the window names a CU that the device lacks.
ObservedRun observe_launches(std::vector<frontend::Teammate> team, const sim::Device& device, const Observation& wanted,
                             sim::RunOptions options = {}, const std::vector<frontend::Assignment>& dumps = {});

}  // namespace gcnsim::tools
