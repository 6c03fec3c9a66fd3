#pragma once

#include <span>
#include <vector>

#include "frontend/launch/run_result.h"
#include "frontend/spec/spec.h"

namespace gcnsim::frontend {

// One of the launches that start together.
struct Teammate {
  const Request* request;
  Build build;
  sim::Observer* observer = nullptr;
};

// Times the launches together on a new device, and then each alone. The result is the first one's, as from
// run_launch(), with those of all in `launches`. Throws as BoundLaunch does.
RunResult run_together(std::span<const Teammate> team, const sim::Device& device, const sim::RunOptions& options = {},
                       const std::vector<Assignment>& dumps = {});

}  // namespace gcnsim::frontend
