#include <array>

#include "sim/policies/built_in/rotation.h"
#include "sim/policies/policy.h"

namespace gcnsim::sim {
namespace {

// The waves advance together, and so tend to stall together.
class RoundRobin final : public SchedulingPolicy {
 public:
  int pick(const Candidates& candidates) override {
    return rotations_[index(candidates.unit)].next(candidates.ready, candidates.numbers);
  }

 private:
  std::array<Rotation, kUnits> rotations_;
};

const bool kRoundRobinRegistered = register_policy<RoundRobin>("round-robin", "Each unit serves the waves in turn");

}  // namespace
}  // namespace gcnsim::sim
