#pragma once

#include <map>
#include <vector>

#include "sim/device/device.h"
#include "sim/launch/statistics.h"
#include "sim/sampling/work_profile.h"
#include "sim/sampling/work_totals.h"

namespace gcnsim::sim {

// The kinds of work that have been timed for long enough, each with its latest speed factor.
using TimedKinds = std::map<std::size_t, double>;

// The measured speed of a wave, by kind of work and by rank. These speeds hold only while the device stays as busy,
// with the same mix of work.
class Speeds {
 public:
  struct Speed {
    double work_per_cycle;
    double guessed;  // 0 if it was measured, and 1 if it is only inferred from other kinds and ranks
  };

  // Also adds the kinds in `timed` to `known`.
  Speeds(const Device& device, const WorkProfile& profile, const WorkTotals& timed, const Counters& counted,
         TimedKinds& known);

  const Speed& at(std::size_t cell) const { return speeds_[cell]; }
  // A speed factor for the few tasks that decide when the launch ends, which may differ from their kind and rank.
  double factor_for(float pivot) const {
    return 1 + (straggler_factor_ - 1) * (pivot - 1) / (pivot + kStragglersPivot);
  }
  // Scales the speeds so that the projection that gave `projected` would do as much work as `timed`.
  void fit(const WorkTotals& timed, const WorkTotals& projected);

  // How much the projected work differs from the work that was timed, from 0 to about 1.
  double distance(const WorkTotals& projected) const;

  // How many times as fast the tasks went in `timed` as in `projected`. Both must have the same start and length.
  double ratio(const WorkTotals& timed, const WorkTotals& projected) const;
  // The same, weighted towards the tasks that decide when the launch ends.
  double pivotal_ratio(const WorkTotals& timed, const WorkTotals& projected) const;

 private:
  static constexpr float kStragglersPivot = 100;

  // The share of each resource that was in use.
  Load use_in(const WorkTotals& totals) const;

  const Device* device_;
  const WorkProfile* profile_;
  std::vector<Speed> speeds_;
  Load use_;
  double waves_;
  double contention_;                // the share of L2's or DRAM's bandwidth in use
  std::vector<double> strangeness_;  // by kind
  double straggler_factor_ = 1;
};

}  // namespace gcnsim::sim
