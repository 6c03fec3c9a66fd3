#pragma once

#include <optional>

#include "tools/analysis/bottleneck.h"
#include "tools/analysis/utilisation.h"

// The reasoning behind a Diagnosis, apart from its words.
namespace gcnsim::tools {

struct Finding {
  Bottleneck bottleneck;
  std::optional<Resource> saturated;    // the unit behind it, if one is near its peak
  double wave_share = 0;                // otherwise, the share of the waves' time that it takes
  std::optional<Bottleneck> runner_up;  // and another that would be worth lifting
};

Finding find_bottleneck(const frontend::RunResult& run, const Utilisation& use);

// The groups that the device has room for at once.
std::uint64_t room_for_groups(const frontend::RunResult& run);
// The waves that were resident on average, as a share of those that the grid and the occupancy allow.
double sustained_share(const frontend::RunResult& run);
// Of the cache lines that vector memory instructions touched.
double scratch_share(const sim::Counters& counters);

}  // namespace gcnsim::tools
