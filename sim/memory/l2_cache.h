#pragma once

#include <span>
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

// Where a line lies in L2.
struct L2Place {
  std::uint32_t set;    // counted over all slices
  std::uint16_t slice;  // within its die
  std::uint8_t die;
};

struct L2Request {
  // An unmerged read fetches once more a line that is still on its way from DRAM at `issued_at`.
  enum class Kind : std::uint8_t { kRead, kUnmergedRead, kWrite, kAtomic };

  Cycle time;  // when it is sent; once it is served, the answer
  Cycle issued_at;
  Counters* counters;
  LineAccess access;
  L2Place place;
  Kind kind;
};

// The write-back caches of all the dies, in slices, and the memory behind them. A request is answered with the time at
// which its slice served it, which for a hit in an idle slice is the time at which it was sent. The requester adds the
// latency of its own path to L2 and back.
//
// Lines of pinned memory come over the host link instead. Such a line is sent back by the first store that it gets
// here, and not when it leaves: the bytes are the same, and all have crossed by the time that the last wave ends.
class L2Cache {
 public:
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

  bool is_unused() const { return present_ == 0; }

  // Forgets what is in flight, and keeps the contents. The next access may be at any time.
  void settle();

  // Forgets the lines of pinned memory, which the host may change between launches.
  void drop_host_lines();

  // Atomics on a line meet in one die's slice, from whichever die they come.
  L2Place place_of(std::uint32_t die, L2Request::Kind kind, Line line) const {
    if (kind == L2Request::Kind::kAtomic) die = dies_.remainder(scatter(line));
    const Interleaving::Spot spot = interleaving_.locate(line);
    const std::uint32_t first_set = (die * interleaving_.parts() + spot.part) * sets_.value();
    return {first_set + sets_.remainder(hashed_sets_ ? scatter(spot.line) : spot.line),
            static_cast<std::uint16_t>(spot.part), static_cast<std::uint8_t>(die)};
  }

  // Threads may serve different shards at once. Policies and the host link serve all slices, and so allow only one.
  int most_shards() const;
  std::uint32_t shard_of(L2Place place, std::size_t shards) const {
    return interleaving_.share_of(place.slice, static_cast<std::uint32_t>(shards));
  }

  // Answers each in turn. They are counted in `counters`, or in their own if that is null. `upcoming` are only
  // prefetched into the host's cache.
  void serve(std::span<L2Request> requests, Counters* counters, std::span<const L2Request> upcoming = {});
  // The answer that a request would get now.
  Cycle foresee(const L2Request& request) const;

 private:
  struct alignas(64) Slice : Throughput {};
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

  std::uint32_t slice_of(L2Place place) const { return place.die * interleaving_.parts() + place.slice; }
  void prefetch(const L2Request& request) const;
  Entry allocate(L2Place place, Line line, AccessKind kind, Cycle time, int passes, Counters& counters);
  Cycle read(const L2Request& request, Counters& counters);
  Cycle write(const L2Request& request, Counters& counters);
  Cycle atomic(const L2Request& request, Counters& counters);
  Cycle arrival(Line line, const Entry& entry, bool is_present, Counters& counters);
  void read_ahead(std::uint32_t die, Cycle time, Counters& counters);
  Cycle fill(Line line, LineState& state, Cycle time, Counters& counters);
  Cycle modify(LineState& state, Cycle time, Counters& counters);
  void note_home(TagArray::Slot slot, Line line);
  bool is_on_host(const LineState& state) const {
    return !listed_slots_.empty() && homes_[&state - lines_.data()] >= Home::kHost;
  }

  Divisor dies_;
  Interleaving interleaving_;  // over a die's slices
  Divisor sets_;               // in a slice
  bool hashed_sets_;
  int line_bytes_;
  int atomic_passes_;
  ServiceTime line_time_;
  TagArray tags_;
  CachePolicies policies_;
  AlignedVector<LineState> lines_;  // by slot, and then for a load that bypasses the cache
  std::vector<Slice> slices_;
  MainMemory memory_;
  HostLines host_lines_;
  HostLink host_link_;
  std::vector<Home> homes_;  // by slot; empty until there is pinned memory
  std::vector<TagArray::Slot> listed_slots_;
  Cycle present_ = 0;
};

}  // namespace gcnsim::sim
