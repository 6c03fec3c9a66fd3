#pragma once

#include <set>
#include <variant>
#include <vector>

#include "sim/launch/job.h"
#include "sim/launch/statistics.h"
#include "sim/sampling/work_profile.h"

namespace gcnsim::sim {

// What every group of a launch does, found without timing.
struct Census {
  WorkProfile profile;
  std::set<std::size_t> steering_stores;  // the stores that the kernel's slice must include
  std::vector<isa::Address> steering_buffers;
  std::vector<isa::Address> written_buffers;
  bool changes_buffers = false;  // its slice does
  std::uint64_t signature = 0;   // a hash of the launch, and of its groups' paths and addresses
};

using CensusOrRefusal = std::variant<Census, Sampling>;

// Runs the kernel's slice in each group, except in boxes of groups that it can prove alike. Returns a Sampling if the
// launch must be timed in full. It leaves memory as it was. Throws Fault if any group faults or hangs.
CensusOrRefusal take_census(const Job& job);

}  // namespace gcnsim::sim
