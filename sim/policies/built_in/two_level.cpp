#include <array>
#include <bit>
#include <limits>

#include "sim/policies/built_in/rotation.h"
#include "sim/policies/policy.h"

namespace gcnsim::sim {
namespace {

// After Narasiman et al., MICRO 2011. A team's waves advance together and share cache lines, while the teams reach
// their long stalls at different times and so cover for each other. A team is a run of consecutive ranks.
class TwoLevel final : public SchedulingPolicy {
 public:
  explicit TwoLevel(const Device& device) : team_size_(device.two_level_waves) {}

  int pick(const Candidates& candidates) override {
    auto& [team, rotation] = units_[index(candidates.unit)];
    if ((candidates.ready & team) == 0) {
      const WaveSet younger = candidates.ready & ~(team | (team - 1));
      team = team_of(std::countr_zero(younger != 0 ? younger : candidates.ready));
    }
    return rotation.next(candidates.ready & team, candidates.numbers);
  }

 private:
  struct Served {
    WaveSet team = 0;
    Rotation rotation;
  };

  WaveSet team_of(int wave) const {
    const WaveSet first_team = ~WaveSet{0} >> (std::numeric_limits<WaveSet>::digits - team_size_);
    return first_team << (wave - wave % team_size_);
  }

  int team_size_;
  std::array<Served, kUnits> units_;
};

const bool kTwoLevelRegistered = register_policy<TwoLevel>(
    "two-level", "Each unit serves a team of waves in turn, and moves to the next team when none of them is ready");

}  // namespace
}  // namespace gcnsim::sim
