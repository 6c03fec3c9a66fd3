#include <array>
#include <bit>

#include "sim/policies/policy.h"

namespace gcnsim::sim {
namespace {

// Each unit serves the waves in turn, so they advance together and tend to stall together.
class RoundRobin final : public SchedulingPolicy {
 public:
  int pick(const Candidates& candidates) override {
    std::uint64_t& next = next_number_[index(candidates.unit)];
    WaveSet later = candidates.ready;
    while (later != 0 && candidates.numbers[std::countr_zero(later)] < next) later &= later - 1;
    const int wave = std::countr_zero(later != 0 ? later : candidates.ready);
    next = candidates.numbers[wave] + 1;
    return wave;
  }

 private:
  std::array<std::uint64_t, kUnits> next_number_{};
};

const bool kRoundRobinRegistered = register_policy<RoundRobin>("round-robin");

}  // namespace
}  // namespace gcnsim::sim
