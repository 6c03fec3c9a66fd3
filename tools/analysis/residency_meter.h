#pragma once

#include <array>
#include <cstdint>

#include "tools/analysis/profile.h"

namespace gcnsim::tools {

// Follows the number of resident waves through a launch of any length, in fixed memory.
class ResidencyMeter {
 public:
  // `change` more waves are resident from `time` on.
  void add(sim::Cycle time, int change);
  ResidentWaves until(sim::Cycle end) const;

 private:
  struct Bucket {
    std::int64_t change = 0;
    std::int64_t moment = 0;  // the sum of each change times its time
  };

  void widen_to_hold(sim::Cycle time);

  sim::Cycle width_ = 1;
  std::array<Bucket, ResidentWaves::kMostBuckets> buckets_{};
};

}  // namespace gcnsim::tools
