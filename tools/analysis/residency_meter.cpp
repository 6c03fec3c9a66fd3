#include "tools/analysis/residency_meter.h"

#include <algorithm>

namespace gcnsim::tools {

void ResidencyMeter::widen_to_hold(sim::Cycle time) {
  for (; time / width_ >= std::ssize(buckets_); width_ *= 2) {
    decltype(buckets_) wider{};
    for (std::size_t index = 0; index < buckets_.size(); ++index) {
      wider[index / 2].change += buckets_[index].change;
      wider[index / 2].moment += buckets_[index].moment;
    }
    buckets_ = wider;
  }
}

void ResidencyMeter::add(sim::Cycle time, int change) {
  widen_to_hold(time);
  Bucket& bucket = buckets_[time / width_];
  bucket.change += change;
  bucket.moment += change * time;
}

ResidentWaves ResidencyMeter::until(sim::Cycle end) const {
  ResidencyMeter whole = *this;
  whole.widen_to_hold(end);
  ResidentWaves resident{.bucket_cycles = whole.width_};
  std::int64_t waves = 0;
  for (sim::Cycle from = 0; from < end; from += whole.width_) {
    const Bucket& bucket = whole.buckets_[from / whole.width_];
    const sim::Cycle to = std::min(end, from + whole.width_);
    const std::int64_t wave_cycles = waves * (to - from) + bucket.change * to - bucket.moment;
    resident.waves.push_back(static_cast<double>(wave_cycles) / static_cast<double>(to - from));
    waves += bucket.change;
  }
  return resident;
}

}  // namespace gcnsim::tools
