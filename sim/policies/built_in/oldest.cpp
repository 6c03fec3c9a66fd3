#include <bit>

#include "sim/policies/policy.h"

namespace gcnsim::sim {
namespace {

// GCN's own rule: among waves of equal priority, the one dispatched first wins.
class Oldest final : public SchedulingPolicy {
 public:
  int pick(const Candidates& candidates) override { return std::countr_zero(candidates.ready); }
};

const bool kOldestRegistered =
    register_policy<Oldest>(std::string(kOldestFirst), "The wave that was dispatched first, as on hardware");

}  // namespace
}  // namespace gcnsim::sim
