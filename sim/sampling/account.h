#pragma once

#include <array>
#include <vector>

#include "sim/observer.h"
#include "sim/statistics.h"

namespace gcnsim::sim {

// The counters and stalls of a part of a launch, and its tallies if it is observed.
struct Account {
  Statistics statistics;
  std::vector<Tally> tallies;

  // What happened after `earlier`, in the same run.
  Account since(const Account& earlier) const;
  void add(const Account& other);
  // Adds other work of the same kind: so many instructions, whose waves lived for so many cycles in all.
  void add_like(const Account& timed, double instructions, double wave_cycles);
};

}  // namespace gcnsim::sim
