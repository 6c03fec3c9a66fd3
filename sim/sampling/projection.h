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

struct Projection {
  double cycles = 0;
  double full_cycles = 0;  // the time in which a full device would hold as many groups
};

// Lets a grid's groups flow through the device at these rates, to find the time that it takes with its tail,
// in which CUs run dry one by one and the groups that are left speed up.
Projection project(const WorkProfile& work, std::uint64_t groups, int cus, const Rates& rates);

}  // namespace gcnsim::sim
