#pragma once

#include <span>
#include <vector>

#include "sim/launch/observer.h"
#include "tools/analysis/profile.h"

namespace gcnsim::tools {

// An origin for each of the program's instructions, given their tallies. A code object counts its spills and does not
// mark them, so they are known by the form that LLVM gives them.
std::vector<Origin> find_origins(const Listing& listing, std::span<const sim::Tally> tallies);

}  // namespace gcnsim::tools
