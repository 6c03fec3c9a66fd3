#include "sim/sampling/running_total.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gcnsim::sim {
namespace {

// The shares of each thing that the stated error holds, beyond the corrections. Calibrated with `tools/dev uneven`.
constexpr double kErrorOfDoubt = 0.5;
constexpr double kErrorOfUncheckedDoubt = 1;
constexpr double kErrorOfWarmUp = 0.3;
constexpr double kErrorOfLuck = 0.7;
constexpr double kErrorOfLeaps = 0.012;
constexpr double kErrorOfAnyLeap = 0.018;  // of the whole: after it, no cycle is quite the real one

}  // namespace

void RunningTotal::add(const Measurement& measurement) {
  const Measurement::Mark& last = measurement.marks().back();
  account_.add(last.account);
  residency_.insert(residency_.end(), measurement.residency().begin(), measurement.residency().end());
  cycles_ += last.ledger.cycles;
  instructions_ += last.ledger.instructions;
}

void RunningTotal::add(const Leap& leap, const SteadyState& before, double correction, double warm_up) {
  has_leapt_ = true;
  if (leap.cycles <= 0) return;
  const double stretch = std::max(0.0, 1 + (correction + warm_up) / leap.cycles);
  account_.add_like(before.account, leap.instructions, leap.wave_cycles * stretch);
  for (const Residency& part : leap.residency) residency_.push_back({part.cycles * stretch, part.waves});
  cycles_ += leap.cycles * stretch;
  instructions_ += leap.instructions;
  projected_instructions_ += leap.instructions;
  error_cycles_ += std::abs(correction) + kErrorOfWarmUp * std::abs(warm_up) +
                   (leap.end.done() ? kErrorOfUncheckedDoubt : kErrorOfDoubt) * leap.doubt(before) +
                   kErrorOfLeaps / std::sqrt(care_) * leap.cycles;
}

Statistics RunningTotal::statistics(const WorkProfile& profile) const {
  Statistics statistics = account_.statistics;
  statistics.cycles = std::llround(cycles_);
  statistics.instructions = std::llround(profile.instructions());
  statistics.wave_cycles = std::reduce(statistics.stalls.begin(), statistics.stalls.end());
  statistics.counters.groups = profile.groups();
  statistics.counters.waves = profile.waves();
  const double error = kErrorOfAnyLeap / std::max(1.0, care_) + (error_cycles_ + kErrorOfLuck * luck_cycles_) / cycles_;
  statistics.sampling = {.timed_share = std::max(0.0, 1 - projected_instructions_ / profile.instructions()),
                         .error = has_leapt_ ? error : 0};
  return statistics;
}

void RunningTotal::tell(Observer& observer) const {
  if (!has_leapt_) return;
  std::ranges::copy(account_.tallies, observer.tallies().begin());
  observer.estimated(residency_);
}

}  // namespace gcnsim::sim
