#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "sim/device/device.h"

namespace gcnsim::sim {

// A duration in fixed point, for transfers that take a fraction of a cycle.
class ServiceTime {
 public:
  static constexpr int kFractionBits = 16;

  explicit ServiceTime(double cycles) : ticks_(std::llround(std::ldexp(cycles, kFractionBits))) {}
  std::int64_t ticks() const { return ticks_; }

 private:
  std::int64_t ticks_;
};

// A resource with limited bandwidth, whose requests may be made somewhat out of time order. Its queue drains from
// `present`, the earliest time at which any request can still arrive, and not from each request's own time. So a
// request for a later cycle cannot hold up an earlier one on an idle resource, while the long-run rate is still exact.
class Throughput {
 public:
  // When the resource starts on a request that arrives at `arrival`.
  Cycle reserve(Cycle present, Cycle arrival, ServiceTime service, int count = 1) {
    const std::int64_t start = std::max(free_at_, present << ServiceTime::kFractionBits);
    free_at_ = start + service.ticks() * count;
    return std::max(arrival, start >> ServiceTime::kFractionBits);
  }

  // The same, for a request that is not made.
  Cycle foresee(Cycle present, Cycle arrival) const {
    return std::max({arrival, present, free_at_ >> ServiceTime::kFractionBits});
  }

  // The whole cycles of work that it has been given, and has not done by `present`.
  Cycle backlog(Cycle present) const { return std::max<Cycle>(0, (free_at_ >> ServiceTime::kFractionBits) - present); }

 private:
  std::int64_t free_at_ = 0;
};

}  // namespace gcnsim::sim
