#include "sim/sampling/luck.h"

#include <algorithm>
#include <limits>
#include <ranges>

namespace gcnsim::sim {
namespace {

constexpr std::uint32_t kTries = 4;
// The end of a launch whose waves are all shorter than this share of it can hardly move.
constexpr double kLeastShareThatMatters = 0.03;
// A flow does not see that long groups which meet on a CU can slow each other in its L1. That may move the end by this
// share of a round, times how uneven the groups are.
constexpr double kUnseenLuck = 0.35;
constexpr double kMostUnevenness = 0.6;
// Of the longest wave.
constexpr double kShareOfALongWave = 0.4;

}  // namespace

Luck weigh_luck(const SteadyState& steady, double elapsed, double most_share) {
  const WorkProfile& profile = steady.end.profile();
  if (steady.end.share_of(profile.longest_wave()) < kLeastShareThatMatters) return {};
  const double unseen =
      steady.end.placed_groups() == profile.groups()
          ? 0
          : kUnseenLuck * std::min(kMostUnevenness, profile.unevenness()) / std::max(1.0, steady.end.rounds());
  Luck luck;
  double earliest = std::numeric_limits<double>::infinity();
  double latest = 0;
  for (std::uint32_t attempt = 0; attempt < kTries && luck.share <= most_share; ++attempt) {
    Flow flow = steady.end;
    flow.leave_to_chance({.seed = attempt, .crowds_long_groups = attempt == 1});
    Ledger ledger = flow.empty_ledger();
    flow.run(steady.speeds, std::numeric_limits<double>::max(), ledger);
    earliest = std::min(earliest, elapsed + ledger.cycles);
    latest = std::max(latest, elapsed + ledger.cycles);
    // A long tail has few waves, and no part in that.
    const double busy = elapsed + ledger.wave_cycles / steady.end.capacity();
    const double cycles = std::max(latest - earliest, unseen * busy);
    luck = {cycles, std::max(cycles / earliest, unseen)};
  }
  return luck;
}

std::uint64_t end_of_long_groups(const WorkProfile& profile) {
  for (const WorkProfile::Run& run : std::views::reverse(profile.runs())) {
    for (std::uint32_t index = 0; index < run.pattern.strands; ++index) {
      if (wave_length(profile.strand(run.pattern.first_strand + index)) >= kShareOfALongWave * profile.longest_wave())
        return run.end;
    }
  }
  return 0;
}

}  // namespace gcnsim::sim
