#pragma once

#include <span>
#include <vector>

#include "sim/cu/launch_context.h"
#include "sim/memory/first_level_cache.h"
#include "sim/memory/l2_port.h"
#include "sim/policies/fetch.h"

namespace gcnsim::sim {

// One SIMD's share of instruction fetch: one block in each of its turns, for a wave that has room. Where they are
// served as they come, a request gets its turn, and so its time of arrival, at once. Under an arbiter it waits for
// that.
class FetchUnit {
 public:
  FetchUnit(const Device& device, FirstLevelCache& icache, L2Port& l2);

  Cycle arrival(const InstructionBuffer& buffer, std::int64_t offset) const {
    return buffer.arrives_at[block_of(offset)];
  }

  // Fetches into the room that the wave frees at `time` (`now` or later), when it has consumed its code up to `offset`.
  void refill(InstructionBuffer& buffer, std::uint32_t offset, Cycle now, Cycle time) {
    while (buffer.requested_end - offset <= refill_level_) request(buffer, now, time);
  }

  // Empties the buffer, for a wave that starts or jumps at `offset`.
  void redirect(InstructionBuffer& buffer, std::uint32_t offset, Cycle now, Cycle time) {
    buffer.requested_end = buffer.fetched_end = offset >> block_shift_ << block_shift_;
    refill(buffer, offset, now, time);
  }

  bool has_arbiter() const { return has_arbiter_; }
  // Makes this turn's fetch, and returns the wave that it was for, if any.
  Wavefront* arbitrate(std::span<Wavefront* const> waves, Cycle now);
  // When the first block that has not had its turn was asked for: in one buffer, and in any.
  Cycle asked_at(const InstructionBuffer& buffer) const;
  Cycle next_request(std::span<Wavefront* const> waves) const;

 private:
  std::size_t block_of(std::int64_t offset) const {
    return static_cast<std::size_t>(offset >> block_shift_) % InstructionBuffer::kBlocks;
  }
  [[gnu::noinline, gnu::flatten]] void request(InstructionBuffer& buffer, Cycle now, Cycle time);
  void fetch(InstructionBuffer& buffer, std::int64_t offset, Cycle time);
  [[gnu::noinline]] Cycle read_from_l2(Line line, Cycle time, Counters& counters);
  // Returns whether any line was missing.
  [[gnu::noinline]] bool prefetch_after(Line line, Cycle time, Counters& counters);

  int block_shift_;
  int line_shift_;
  int refill_level_;
  int turn_;
  int hit_latency_;
  int miss_latency_;
  int prefetch_lines_;
  bool never_misses_;
  Cycle port_free_at_ = 0;
  FirstLevelCache& icache_;
  L2Port& l2_;
  Chosen<FetchArbiter> arbiter_;
  bool has_arbiter_ = arbiter_ && !never_misses_;
  std::vector<FetchRequest> requests_;
  std::vector<Wavefront*> requesters_;
};

}  // namespace gcnsim::sim
