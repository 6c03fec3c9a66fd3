#pragma once

#include <vector>

#include "sim/memory/l2_cache.h"

namespace gcnsim::sim {

// One CU's way into L2. It gathers the requests of a window, which are served together at its end, so that the CUs can
// run in any order. They are sorted into shards, groups of slices that have nothing in common.
class L2Port {
 public:
  // Names a request until clear().
  struct Ticket {
    std::uint32_t shard;
    std::uint32_t index;
  };

  L2Port(const L2Cache& cache, int die, int shards) : cache_(cache), die_(die), by_shard_(shards) {}

  Ticket send(L2Request::Kind kind, LineAccess access, Cycle issued_at, Cycle time, Counters& counters) {
    const L2Place place = cache_.place_of(die_, kind, access.line);
    const std::uint32_t shard = cache_.shard_of(place, by_shard_.size());
    std::vector<L2Request>& requests = by_shard_[shard];
    requests.push_back({time, issued_at, &counters, access, place, kind});
    is_empty_ = false;
    return {shard, static_cast<std::uint32_t>(requests.size() - 1)};
  }

  // Once it has been served: when its slice was done with it.
  Cycle answer(Ticket ticket) const { return by_shard_[ticket.shard][ticket.index].time; }

  // For the scalar and instruction caches, whose misses are few, and may return within the window. The answer is the
  // one that the request would get as the window's first. It still takes its share of bandwidth from those to come.
  Cycle send_and_foresee(L2Request::Kind kind, LineAccess access, Cycle time, Counters& counters) {
    const Ticket ticket = send(kind, access, time, time, counters);
    return cache_.foresee(by_shard_[ticket.shard][ticket.index]);
  }

  std::span<L2Request> requests(int shard) { return by_shard_[shard]; }

  void clear() {
    if (std::exchange(is_empty_, true)) return;
    for (std::vector<L2Request>& requests : by_shard_) requests.clear();
  }

 private:
  const L2Cache& cache_;
  std::uint32_t die_;
  bool is_empty_ = true;
  std::vector<std::vector<L2Request>> by_shard_;
};

}  // namespace gcnsim::sim
