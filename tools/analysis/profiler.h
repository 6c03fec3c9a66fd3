#pragma once

#include <span>

#include "sim/launch/observer.h"
#include "tools/analysis/profile.h"

namespace gcnsim::tools {

// Matches a run's tallies to its instructions. The caller adds what the tallies lack, such as resident waves.
Profile profile_code(const frontend::Build& build, std::span<const sim::Tally> tallies);

}  // namespace gcnsim::tools
