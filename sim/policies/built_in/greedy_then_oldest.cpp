#include <array>
#include <bit>

#include "sim/policies/policy.h"

namespace gcnsim::sim {
namespace {

// Unlike under `oldest`, an older wave that wakes does not interrupt a younger one.
class GreedyThenOldest final : public SchedulingPolicy {
 public:
  int pick(const Candidates& candidates) override {
    std::uint64_t& favourite = favourites_[index(candidates.unit)];
    for (WaveSet waves = candidates.ready; waves != 0; waves &= waves - 1) {
      if (const int wave = std::countr_zero(waves); candidates.numbers[wave] == favourite) return wave;
    }
    const int oldest = std::countr_zero(candidates.ready);
    favourite = candidates.numbers[oldest];
    return oldest;
  }

 private:
  std::array<std::uint64_t, kUnits> favourites_{};  // the number of the wave that each unit served last
};

const bool kGreedyThenOldestRegistered = register_policy<GreedyThenOldest>(
    "greedy-then-oldest", "Each unit stays with one wave for as long as it is ready, and then takes the oldest");

}  // namespace
}  // namespace gcnsim::sim
