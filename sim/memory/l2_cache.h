#pragma once

#include <vector>

#include "sim/arithmetic.h"
#include "sim/launch/statistics.h"
#include "sim/memory/dram_channel.h"
#include "sim/memory/line.h"
#include "sim/memory/tag_array.h"
#include "sim/memory/throughput.h"

namespace gcnsim::sim {

// The chip's shared write-back cache, in slices that each have a DRAM channel. An access returns the time at which its
// slice served it, which for a hit in an idle slice is the time at which it was sent. The requester adds the latency of
// its own path to L2 and back.
class L2Cache {
 public:
  explicit L2Cache(const Device& device);

  // The caller promises to make no more accesses for times before `present`.
  void advance_to(Cycle present) { present_ = present; }

  // Forgets what is in flight, and keeps the contents. The next access may be at any time.
  void settle();

  // Prefetches the line's state into the host's caches, which cannot hold all of it. It changes nothing in the model.
  void prefetch(Line line) const;

  Cycle read(Line line, Cycle time, Counters& counters) { return load(line, time, 1, false, counters); }
  // Like read(), but a line that is still on its way from DRAM at `issued_at` is fetched once more.
  Cycle read_unmerged(Line line, Cycle issued_at, Cycle time, Counters& counters);
  Cycle write(LineAccess access, Cycle time, Counters& counters);
  Cycle atomic(LineAccess access, Cycle time, Counters& counters);

 private:
  struct Slice {
    Throughput port;
    DramChannel channel;
  };
  struct LineState {
    Cycle arrives_at : 47 = 0;
    std::uint64_t valid : kLineParts = 0;  // a store allocates without reading the rest
    std::uint64_t dirty : 1 = 0;
  };
  struct Entry {
    Slice& slice;
    LineState& state;
    Cycle served;
    Cycle free_at;  // when the line that it replaces has left
  };

  struct Place {
    std::uint32_t slice;
    std::uint32_t set;  // counted over all slices
  };

  Place place_of(Line line) const;
  Entry allocate(Line line, Cycle time, int passes, Counters& counters);
  Cycle fill(Slice& slice, LineState& state, Cycle time, Counters& counters) const;
  Cycle load(Line line, Cycle time, int passes, bool modifies, Counters& counters);

  Divisor slice_count_;
  Divisor sets_;  // in a slice
  int interleave_shift_;
  bool hashed_;
  int line_bytes_;
  int atomic_passes_;
  ServiceTime line_time_;
  TagArray tags_;
  std::vector<LineState> lines_;
  std::vector<Slice> slices_;
  Cycle present_ = 0;
};

}  // namespace gcnsim::sim
