#pragma once

#include <vector>

#include "sim/arithmetic.h"
#include "sim/device/line.h"
#include "sim/launch/statistics.h"
#include "sim/memory/cache_policies.h"
#include "sim/memory/host_link.h"
#include "sim/memory/interleaving.h"
#include "sim/memory/main_memory.h"
#include "sim/memory/tag_array.h"
#include "sim/memory/throughput.h"

namespace gcnsim::sim {

// The write-back caches of all the dies, in slices, and the memory behind them. An access returns the time at which its
// slice served it, which for a hit in an idle slice is the time at which it was sent. The requester adds the latency of
// its own path to L2 and back.
//
// Lines of pinned memory come over the host link instead. Such a line is sent back by the first store that it gets
// here, and not when it leaves: the bytes are the same, and all have crossed by the time that the last wave ends.
class L2Cache {
 public:
  // One die's way in, through which its CUs make their accesses.
  class Port {
   public:
    Port(L2Cache& cache, int die) : cache_(&cache), first_slice_(die * cache.interleaving_.parts()) {}

    // Prefetches the line's state into the host's caches, which cannot hold all of it. It changes nothing in the model.
    void prefetch(Line line) const { cache_->prefetch(first_slice_, line); }

    Cycle read(Line line, Cycle time, Counters& counters) const {
      return cache_->load(first_slice_, line, time, 1, false, counters);
    }
    // Like read(), but a line that is still on its way from DRAM at `issued_at` is fetched once more.
    Cycle read_unmerged(Line line, Cycle issued_at, Cycle time, Counters& counters) const {
      return cache_->read_unmerged(first_slice_, line, issued_at, time, counters);
    }
    Cycle write(LineAccess access, Cycle time, Counters& counters) const {
      return cache_->write(first_slice_, access, time, counters);
    }
    // Atomics on a line meet in one die's slice, from whichever die they come.
    Cycle atomic(LineAccess access, Cycle time, Counters& counters) const {
      return cache_->atomic(access, time, counters);
    }

   private:
    L2Cache* cache_;
    std::uint32_t first_slice_;
  };

  L2Cache(const Device& device, const isa::AddressSpace& memory);

  // Call this before a timed run's first access, which may be at `start`.
  void start_at(Cycle start) {
    present_ = start;
    memory_.start_at(start);
  }

  // Null for none.
  void report_to(const EventObservers* observers) {
    policies_.report_to(observers);
    memory_.report_to(observers != nullptr && observers->any() ? observers : nullptr);
  }
  // The caller promises to make no more accesses for times before `present`.
  void advance_to(Cycle present) { present_ = present; }

  // Forgets what is in flight, and keeps the contents. The next access may be at any time.
  void settle();

  // Forgets the lines of pinned memory, which the host may change between launches.
  void drop_host_lines();

 private:
  struct LineState {
    Cycle arrives_at : 47 = 0;
    std::uint64_t valid : kLineParts = 0;  // a store allocates without reading the rest
    std::uint64_t dirty : 1 = 0;
  };
  // Whose line a slot holds. It is kUnlisted until the launch first puts a host line there.
  enum class Home : std::uint8_t { kUnlisted, kDram, kHost, kHostAndSent };
  struct Entry {
    LineState& state;
    Cycle served;
    Cycle free_at;  // when the line that it replaces has left
  };

  struct Place {
    std::uint32_t slice;
    std::uint32_t set;  // counted over all slices
  };

  void prefetch(std::uint32_t first_slice, Line line) const;
  Cycle read_unmerged(std::uint32_t first_slice, Line line, Cycle issued_at, Cycle time, Counters& counters);
  Cycle write(std::uint32_t first_slice, LineAccess access, Cycle time, Counters& counters);
  Cycle atomic(LineAccess access, Cycle time, Counters& counters);
  Place place_of(std::uint32_t first_slice, Line line) const;
  void read_ahead(std::uint32_t first_slice, Cycle time, Counters& counters);
  Entry allocate(std::uint32_t first_slice, Line line, AccessKind kind, Cycle time, int passes, Counters& counters);
  Cycle fill(Line line, LineState& state, Cycle time, Counters& counters);
  Cycle modify(LineState& state, Cycle time, Counters& counters);
  void note_home(TagArray::Slot slot, Line line);
  bool is_on_host(const LineState& state) const {
    return !listed_slots_.empty() && homes_[&state - lines_.data()] >= Home::kHost;
  }
  Cycle load(std::uint32_t first_slice, Line line, Cycle time, int passes, bool modifies, Counters& counters);

  Divisor dies_;
  Interleaving interleaving_;  // over a die's slices
  Divisor sets_;               // in a slice
  bool hashed_sets_;
  int line_bytes_;
  int atomic_passes_;
  ServiceTime line_time_;
  TagArray tags_;
  CachePolicies policies_;
  std::vector<LineState> lines_;  // by slot, and then for a load that bypasses the cache
  std::vector<Throughput> slices_;
  MainMemory memory_;
  HostLines host_lines_;
  HostLink host_link_;
  std::vector<Home> homes_;  // by slot; empty until there is pinned memory
  std::vector<TagArray::Slot> listed_slots_;
  Cycle present_ = 0;
};

}  // namespace gcnsim::sim
