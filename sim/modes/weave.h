#pragma once

#include <span>

#include "sim/cu/compute_unit.h"

namespace gcnsim::sim {

// The order in which CUs run a window, and in which L2 serves them. Alternating keeps any from always being the last.
enum class Direction : std::uint8_t { kUp, kDown };

inline ComputeUnit& nth(std::span<ComputeUnit* const> cus, std::size_t index, Direction direction) {
  return *cus[direction == Direction::kUp ? index : cus.size() - 1 - index];
}

// Serves one shard of the requests that the CUs have made in a window. Each slice sees them CU by CU, however many
// shards there are. They are counted in `counters`, or if that is null, for the launches that made them.
inline void weave(L2Cache& l2, std::span<ComputeUnit* const> cus, Direction direction, int shard, Counters* counters) {
  std::span<L2Request> prefetched;
  for (std::size_t index = 0; index < cus.size(); ++index) {
    const std::span<L2Request> next = nth(cus, index, direction).l2_port().requests(shard);
    if (!next.empty()) l2.serve(std::exchange(prefetched, next), counters, next);
  }
  l2.serve(prefetched, counters);
}

}  // namespace gcnsim::sim
