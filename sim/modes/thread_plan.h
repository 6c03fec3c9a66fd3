#pragma once

#include <optional>
#include <set>

#include "sim/launch/job.h"

namespace gcnsim::sim {

// Whether nothing in a launch's code or settings lets the order of its groups matter, short of a data race. It is the
// same at any number of threads.
bool has_independent_groups(const Job& job);

// What a Crew for a launch starts from.
struct ThreadPlan {
  int threads;
  std::set<const isa::Buffer*> watched;
  std::uint64_t group_instructions;  // of one group
};

// For a launch with independent groups. It tries one of them, and leaves memory as it was. Gives nothing if one thread
// is all that the launch can use, or is worth.
std::optional<ThreadPlan> plan_threads(const Job& job);

// How many can run the slice of a launch whose groups do not communicate, with timing or without.
int threads_for_a_slice(const Job& job, Mode mode);

// The size of a timed run's Crew.
int members_for_timing(const Device& device, int threads);

}  // namespace gcnsim::sim
