#pragma once

#include <optional>

#include "sim/memory/l2_cache.h"
#include "sim/sampling/census.h"

namespace gcnsim::sim {

struct Estimate {
  Statistics statistics;
  double cold_share = 0;  // the first span's share of the time; it depends on what earlier launches left in L2
};

// Times a launch from its start, and leaps over the work that the census shows to be like what has just been timed.
// Each leap is checked by timing again where it ends, and shortened if the speeds there are not as expected.
//
// It leaves memory as it was. Returns nothing if a wave's path turns out to depend on timing.
std::optional<Estimate> estimate_launch(const Job& job, const Census& census, L2Cache& l2, Cycle start);

}  // namespace gcnsim::sim
