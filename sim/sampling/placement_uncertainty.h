#pragma once

#include "sim/sampling/projection.h"

namespace gcnsim::sim {

// How far group placement may move a launch's end. It depends on the exact cycles, which no projection knows.
struct PlacementUncertainty {
  double cycles = 0;  // between the earliest and the latest end found
  double share = 0;   // of the launch
};

// Projects the rest of the launch several times with slightly different speeds, and stops early once the uncertainty
// passes `most_share`. `elapsed` is the launch's time so far.
PlacementUncertainty placement_uncertainty(const SteadyState& steady, double elapsed, double most_share);

// The position in dispatch order just after the last long group.
std::uint64_t end_of_long_groups(const WorkProfile& profile);

}  // namespace gcnsim::sim
