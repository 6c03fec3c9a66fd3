#pragma once

#include <optional>
#include <vector>

#include "sim/launch/event_observers.h"
#include "sim/memory/tag_array.h"
#include "sim/policies/cache.h"
#include "sim/policies/chosen.h"

namespace gcnsim::sim {

// Applies the replacement, bypass and prefetch policies of one cache, and reports its accesses. A cache whose rules are
// the hardware's, and that nothing observes, goes straight to its TagArray instead.
class CachePolicies {
 public:
  CachePolicies(const Device& device, MemoryLevel level, const TagArray& tags);

  bool are_in_use() const { return are_in_use_; }
  // Null for none.
  void report_to(const EventObservers* observers);
  // For the accesses that follow.
  void set_requester(Requester requester) { requester_ = requester; }

  struct Request {
    Line line;
    AccessKind kind;
    Cycle time;
    bool may_bypass = true;
  };
  // As TagArray::access(). A load that bypasses the cache gets the slot after the last.
  [[gnu::noinline]] TagArray::Lookup access(TagArray& tags, std::uint32_t set, const Request& request,
                                            Counters& counters);
  // For an access that passes through without a look-up.
  [[gnu::noinline]] void report(const Request& request, bool hit, Counters& counters) const;

  // The lines that the prefetcher has asked for since the last call.
  bool has_prefetches() const { return !prefetches_.empty(); }
  std::vector<Line> take_prefetches() { return std::exchange(prefetches_, {}); }

 private:
  int choose_victim(const TagArray& tags, std::uint32_t set, const CacheAccess& access, Counters& counters) const;
  void ask_prefetcher(const CacheAccess& load, bool hit, Counters& counters);

  bool are_in_use_ = false;
  MemoryLevel level_;
  int line_bytes_;
  Chosen<ReplacementPolicy> replacement_;
  Chosen<BypassPolicy> bypass_;
  Chosen<PrefetchPolicy> prefetcher_;
  const EventObservers* observers_ = nullptr;
  std::optional<Requester> requester_;
  std::vector<Line> prefetches_;
};

}  // namespace gcnsim::sim
