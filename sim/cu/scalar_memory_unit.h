#pragma once

#include <algorithm>

#include "isa/instruction/opcode.h"
#include "sim/cu/trace.h"
#include "sim/memory/first_level_cache.h"
#include "sim/memory/l2_port.h"

namespace gcnsim::sim {

// A CU's path to the scalar cache that it shares with its neighbours. Its bandwidth is in the issue table.
class ScalarMemoryUnit {
 public:
  ScalarMemoryUnit(const Device& device, FirstLevelCache& cache, L2Port& l2)
      : hit_latency_(device.scalar_cache_latency),
        miss_latency_(device.ideals.near_scalar_l2 ? 0 : device.scalar_cache_miss_latency),
        cache_(cache),
        l2_(l2) {}

  // Takes the record's lines from the trace, and returns when the access is done.
  Cycle access(isa::Cost cost, const AccessRecord& record, Trace& trace, Cycle now, Counters& counters) {
    const AccessKind kind = cost == isa::Cost::kScalarLoad    ? AccessKind::kLoad
                            : cost == isa::Cost::kScalarStore ? AccessKind::kStore
                                                              : AccessKind::kAtomic;
    Cycle done = now + hit_latency_;
    for (int i = 0; i < record.lines; ++i) {
      const auto access = trace.take<LineAccess>();
      const auto [hit, arrives_at] = cache_.access(access.line, kind, now, counters);
      if (hit && cost == isa::Cost::kScalarLoad && !record.bypasses_cache) {
        ++counters.scalar_cache_hits;
      } else {
        ++counters.scalar_cache_misses;
        arrives_at = send_to_l2(cost, access, now, counters) + miss_latency_;
      }
      done = std::max(done, arrives_at);
    }
    return done;
  }

  Cycle read_clock(Cycle now) const { return now + hit_latency_; }

  Cycle invalidate(Cycle now) {
    cache_.invalidate_all();
    return now + hit_latency_;
  }

 private:
  Cycle send_to_l2(isa::Cost cost, LineAccess access, Cycle now, Counters& counters) {
    using enum L2Request::Kind;
    const L2Request::Kind kind = cost == isa::Cost::kScalarLoad    ? kRead
                                 : cost == isa::Cost::kScalarStore ? kWrite
                                                                   : kAtomic;
    return l2_.send_and_foresee(kind, access, now, counters);
  }

  int hit_latency_;
  int miss_latency_;
  FirstLevelCache& cache_;
  L2Port& l2_;
};

}  // namespace gcnsim::sim
