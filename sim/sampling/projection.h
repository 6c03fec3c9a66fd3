#pragma once

#include <cstdint>
#include <vector>

#include "sim/sampling/work_profile.h"

namespace gcnsim::sim {

// Measured speeds, in instructions a cycle.
struct Rates {
  double device;  // with every CU full
  double cu;      // one full CU with the memory system to itself
  double group;   // one group with the device to itself
  // How a full CU's speed divides among its groups, oldest first. There is one for each group that it holds.
  std::vector<double> shares;
};

// Where the groups go that find the device empty.
struct FirstRound {
  int cus;  // that get any
  std::size_t groups_per_cu;
  bool fills_first;  // or else the groups are dealt out in turn

  std::size_t cu_of(std::size_t group) const { return fills_first ? group / groups_per_cu : group % cus; }
  std::size_t rank_of(std::size_t group) const { return fills_first ? group % groups_per_cu : group / cus; }
};

struct Projection {
  double cycles = 0;
  double full_cycles = 0;  // the time in which a full device would hold as many groups
};

// Lets a grid's groups flow through the device at these rates, to find the time that it takes with its tail,
// in which CUs run dry one by one and the groups that are left speed up.
Projection project(const WorkProfile& work, std::uint64_t groups, const FirstRound& deal, const Rates& rates);

}  // namespace gcnsim::sim
