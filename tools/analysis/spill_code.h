#pragma once

#include <span>
#include <vector>

#include "sim/launch/observer.h"
#include "tools/analysis/profile.h"

namespace gcnsim::tools {

// The origin of each of the program's instructions, given their tallies. A code object counts its spills but does not
// mark them, so they are recognised by the patterns that LLVM emits.
std::vector<Origin> find_origins(const Listing& listing, std::span<const sim::Tally> tallies);

}  // namespace gcnsim::tools
