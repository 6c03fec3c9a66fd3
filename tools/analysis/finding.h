#pragma once

#include <optional>

#include "tools/analysis/bottleneck.h"
#include "tools/analysis/utilisation.h"

// What one run's counters and stalls say of its bottleneck.
namespace gcnsim::tools {

// A unit this busy is saturated: removing other stalls, however long, would gain little.
inline constexpr double kSaturated = 0.75;

struct Finding {
  Bottleneck bottleneck;
  std::optional<Resource> saturated;    // the unit behind it, if one is near its peak
  double wave_share = 0;                // otherwise, the share of the waves' time that it takes
  std::optional<Bottleneck> runner_up;  // a second bottleneck that would be worth removing
  std::optional<Bottleneck> partner;    // one so busy too that removing either alone gains little
};

Finding find_bottleneck(const frontend::RunResult& run, const Utilisation& use);
// Builds a finding for a bottleneck that was identified by other means.
Finding finding_of(Bottleneck bottleneck, const frontend::RunResult& run, const Utilisation& use);

// Whether the grid falls short of that by a CU's worth of groups or, on a device with one CU, by any.
bool leaves_room(const frontend::RunResult& run);
// The waves that were resident on average, as a share of those that the grid and the occupancy allow.
double sustained_share(const frontend::RunResult& run);
// Scratch's share of the cache lines that vector memory instructions touched.
double scratch_share(const sim::Counters& counters);
// Whether cache lines spent longer on the host link than in L2 and DRAM.
bool waits_mostly_for_host(const frontend::RunResult& run);
// Bank conflicts' share of the LDS banks' work.
double conflict_share(const sim::Counters& counters);
double fetch_miss_share(const sim::Counters& counters);
double agpr_spill_share(const sim::Counters& counters);  // of the vector ALU's work
double cycles_per_vector_instruction(const sim::Counters& counters);

}  // namespace gcnsim::tools
