#include "sim/sampling/placement_uncertainty.h"

#include <algorithm>
#include <limits>
#include <ranges>

namespace gcnsim::sim {
namespace {

constexpr std::uint32_t kTries = 4;
// If every wave is shorter than this share of the launch, placement can hardly move its end.
constexpr double kLeastShareThatMatters = 0.03;
// LaunchProgress does not model long groups on one CU slowing each other in its L1. That may move the end by this share
// of a round (one filling of the device), times the groups' unevenness.
constexpr double kUnseenShare = 0.35;
constexpr double kMostUnevenness = 0.6;
// A wave counts as long from this share of the longest wave.
constexpr double kShareOfALongWave = 0.4;

}  // namespace

PlacementUncertainty placement_uncertainty(const SteadyState& steady, double elapsed, double most_share) {
  const WorkProfile& profile = steady.end.profile();
  if (steady.end.share_of(profile.longest_wave()) < kLeastShareThatMatters) return {};
  const double unseen =
      steady.end.placed_groups() == profile.groups()
          ? 0
          : kUnseenShare * std::min(kMostUnevenness, profile.unevenness()) / std::max(1.0, steady.end.rounds());
  PlacementUncertainty uncertainty;
  double earliest = std::numeric_limits<double>::infinity();
  double latest = 0;
  for (std::uint32_t attempt = 0; attempt < kTries && uncertainty.share <= most_share; ++attempt) {
    LaunchProgress progress = steady.end;
    progress.perturb({.seed = attempt, .crowds_long_groups = attempt == 1});
    WorkTotals totals = progress.empty_totals();
    progress.run(steady.speeds, std::numeric_limits<double>::max(), totals);
    earliest = std::min(earliest, elapsed + totals.cycles);
    latest = std::max(latest, elapsed + totals.cycles);
    // Leaves out a long tail, whose few waves do not compete for L1.
    const double busy = elapsed + totals.wave_cycles / steady.end.capacity();
    const double cycles = std::max(latest - earliest, unseen * busy);
    uncertainty = {cycles, std::max(cycles / earliest, unseen)};
  }
  return uncertainty;
}

std::uint64_t end_of_long_groups(const WorkProfile& profile) {
  for (const WorkProfile::Run& run : std::views::reverse(profile.runs())) {
    for (std::uint32_t index = 0; index < run.pattern.tasks; ++index) {
      if (wave_length(profile.task(run.pattern.first_task + index)) >= kShareOfALongWave * profile.longest_wave())
        return run.end;
    }
  }
  return 0;
}

}  // namespace gcnsim::sim
