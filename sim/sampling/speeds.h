#pragma once

#include <map>
#include <vector>

#include "sim/device/device.h"
#include "sim/sampling/ledger.h"
#include "sim/sampling/work_profile.h"
#include "sim/statistics.h"

namespace gcnsim::sim {

// Each kind that has been timed for long enough, with the factor for its speed that was found last.
using TimedKinds = std::map<std::size_t, double>;

// How fast a wave of each kind and rank went while it was timed. That holds only for as long as the device stays as
// busy, with the same things.
class Speeds {
 public:
  struct Speed {
    double work_per_cycle;
    double guessed;  // 0 if it was measured, and 1 if it only follows from other kinds and ranks
  };

  // It adds the kinds in `timed` to those that are `known` from earlier.
  Speeds(const Device& device, const WorkProfile& profile, const Ledger& timed, const Counters& counted,
         TimedKinds& known);

  const Speed& at(std::size_t cell) const { return speeds_[cell]; }
  // The few strands that decide when the launch ends need not go as fast as others of their kind and rank.
  double factor_for(float pivot) const {
    return 1 + (straggler_factor_ - 1) * (pivot - 1) / (pivot + kStragglersPivot);
  }
  // Makes a projection that gave `projected` do as much as was `timed`.
  void fit(const Ledger& timed, const Ledger& projected);

  // How far a projection at these speeds has left what was timed, from 0 to about 1.
  double distance(const Ledger& projected) const;

  // How many times as fast as `projected` the strands went in `timed`, which began alike and took as long.
  double ratio(const Ledger& timed, const Ledger& projected) const;
  // The same, above all for the strands that decide when the launch ends.
  double pivotal_ratio(const Ledger& timed, const Ledger& projected) const;

 private:
  static constexpr float kStragglersPivot = 100;

  // The share of each resource that was in use.
  Load use_in(const Ledger& ledger) const;

  const Device* device_;
  const WorkProfile* profile_;
  std::vector<Speed> speeds_;
  Load use_;
  double waves_;
  double contention_;                // for memory, from 0 to 1
  std::vector<double> strangeness_;  // by kind
  double straggler_factor_ = 1;
};

}  // namespace gcnsim::sim
