#include <bit>

#include "sim/policies/policy.h"

namespace {

// The opposite of GCN's rule: among waves of equal priority, the one dispatched last wins.
class Youngest final : public gcnsim::sim::SchedulingPolicy {
 public:
  int pick(const gcnsim::sim::Candidates& candidates) override { return std::bit_width(candidates.ready) - 1; }
};

const bool kRegistered = gcnsim::sim::register_policy<Youngest>("youngest", "the wave dispatched last");

}  // namespace
