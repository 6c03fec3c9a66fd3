#pragma once

#include <vector>

#include "sim/arithmetic.h"
#include "sim/device/device.h"
#include "sim/memory/cache_policies.h"
#include "sim/memory/tag_array.h"

namespace gcnsim::sim {

// An instruction, scalar or vector cache. None ever holds the only copy of a line, so all that it keeps
// is when each line arrives. A line is allocated when it is requested: a second miss waits for the first.
class FirstLevelCache {
 public:
  struct Lookup {
    bool hit;
    Cycle& arrives_at;  // for the caller to set on a miss
  };

  FirstLevelCache(const Device& device, MemoryLevel level, int kib, int ways, const EventObservers& observers)
      : sets_(kib * 1024 / (ways * device.line_bytes)),
        tags_(static_cast<int>(sets_.value()), ways),
        arrives_at_(tags_.slots() + 1),
        policies_(device, level, tags_) {
    policies_.report_to(&observers);
  }

  CachePolicies& policies() { return policies_; }

  Lookup access(Line line, AccessKind kind, Cycle time, Counters& counters) {
    const std::uint32_t set = sets_.remainder(line);
    TagArray::Lookup found{};
    if (policies_.are_in_use()) [[unlikely]] {
      found = policies_.access(tags_, set, {line, kind, time}, counters);
    } else {
      found = tags_.access(set, line);
    }
    return {found.hit, arrives_at_[found.slot]};
  }

  bool holds(Line line) const { return tags_.way_of(sets_.remainder(line), line).has_value(); }

  // For a store or an atomic that goes past the cache.
  void invalidate(Line line, AccessKind kind, Cycle time, Counters& counters) {
    if (policies_.are_in_use()) [[unlikely]]
      policies_.report({line, kind, time}, false, counters);
    tags_.invalidate(sets_.remainder(line), line);
  }
  void invalidate_all() { tags_.invalidate_all(); }

 private:
  Divisor sets_;
  TagArray tags_;
  std::vector<Cycle> arrives_at_;  // by slot, and then for a load that bypasses the cache
  CachePolicies policies_;
};

}  // namespace gcnsim::sim
