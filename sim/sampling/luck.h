#pragma once

#include "sim/sampling/projection.h"

namespace gcnsim::sim {

// Where a long group lands depends on which others happen to end first, down to the cycle. No projection knows that.
struct Luck {
  double cycles = 0;  // between the earliest and the latest end that such chances lead to
  double share = 0;   // of the launch
};

// Lets the rest of the launch flow several times, with small changes, or until luck passes `most_share`. `elapsed` is
// the time before that.
Luck weigh_luck(const SteadyState& steady, double elapsed, double most_share);

// Once the groups before this position are placed, no long one is left.
std::uint64_t end_of_long_groups(const WorkProfile& profile);

}  // namespace gcnsim::sim
