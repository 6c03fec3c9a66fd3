#include "sim/sampling/running_total.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gcnsim::sim {
namespace {

// The weight of each source in the stated error, besides the corrections. Calibrated with `tools/dev uneven`.
constexpr double kErrorOfDoubt = 0.5;
constexpr double kErrorOfUncheckedDoubt = 1;
constexpr double kErrorOfWarmUp = 0.3;
constexpr double kErrorOfPlacement = 0.7;
constexpr double kErrorOfLeaps = 0.012;
constexpr double kErrorOfAnyLeap = 0.018;  // of the whole launch: after a leap, no cycle is exact

}  // namespace

void RunningTotal::add(const Measurement& measurement) {
  const Measurement::Mark& last = measurement.marks().back();
  counts_.add(last.counts);
  residency_.insert(residency_.end(), measurement.residency().begin(), measurement.residency().end());
  cycles_ += last.totals.cycles;
  instructions_ += last.totals.instructions;
}

void RunningTotal::add(const Leap& leap, const SteadyState& before, double correction, double warm_up) {
  has_leapt_ = true;
  if (leap.cycles <= 0) return;
  const double scale = std::max(0.0, 1 + (correction + warm_up) / leap.cycles);
  counts_.add_like(before.counts, leap.instructions, leap.wave_cycles * scale);
  for (const Residency& part : leap.residency) residency_.push_back({part.cycles * scale, part.waves});
  cycles_ += leap.cycles * scale;
  instructions_ += leap.instructions;
  projected_instructions_ += leap.instructions;
  error_cycles_ += std::abs(correction) + kErrorOfWarmUp * std::abs(warm_up) +
                   (leap.end.done() ? kErrorOfUncheckedDoubt : kErrorOfDoubt) * leap.doubt(before) +
                   kErrorOfLeaps / std::sqrt(care_) * leap.cycles;
}

Statistics RunningTotal::statistics(const WorkProfile& profile) const {
  Statistics statistics = counts_.statistics;
  statistics.cycles = std::llround(cycles_);
  statistics.instructions = std::llround(profile.instructions());
  statistics.wave_cycles = std::reduce(statistics.stalls.begin(), statistics.stalls.end());
  statistics.counters.groups = profile.groups();
  statistics.counters.waves = profile.waves();
  const double error =
      kErrorOfAnyLeap / std::max(1.0, care_) + (error_cycles_ + kErrorOfPlacement * placement_error_) / cycles_;
  statistics.sampling = {.timed_share = std::max(0.0, 1 - projected_instructions_ / profile.instructions()),
                         .error = has_leapt_ ? error : 0};
  return statistics;
}

void RunningTotal::tell(Observer& observer) const {
  if (!has_leapt_) return;
  std::ranges::copy(counts_.tallies, observer.tallies().begin());
  observer.estimated(residency_);
}

}  // namespace gcnsim::sim
