#pragma once

#include <array>
#include <vector>

#include "sim/launch/observer.h"
#include "sim/launch/statistics.h"

namespace gcnsim::sim {

// The counters and stalls of a part of a launch, and its per-instruction tallies if it is observed.
struct CounterTotals {
  Statistics statistics;
  std::vector<Tally> tallies;

  // What happened after `earlier`, in the same run.
  CounterTotals since(const CounterTotals& earlier) const;
  void add(const CounterTotals& other);
  // Adds `timed`, scaled to similar work of `instructions` whose waves lived for `wave_cycles` in all.
  void add_like(const CounterTotals& timed, double instructions, double wave_cycles);
};

}  // namespace gcnsim::sim
