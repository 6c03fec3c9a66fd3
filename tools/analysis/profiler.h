#pragma once

#include <span>

#include "sim/launch/observer.h"
#include "tools/analysis/profile.h"

namespace gcnsim::tools {

// Sets a run's tallies against its code. What is not in the tallies, such as resident waves, is left to the caller.
Profile profile_code(const frontend::Build& build, std::span<const sim::Tally> tallies);

}  // namespace gcnsim::tools
