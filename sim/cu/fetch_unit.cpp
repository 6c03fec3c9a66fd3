#include "sim/cu/fetch_unit.h"

#include <algorithm>

namespace gcnsim::sim {

void FetchUnit::fetch(InstructionBuffer& buffer, Cycle now, Cycle time) {
  // As in Throughput, a request for later takes its slot from the present.
  const Cycle slot = std::max(port_free_at_, now);
  port_free_at_ = slot + turn_;
  time = std::max(time, slot);

  const auto offset = static_cast<std::uint64_t>(buffer.requested_end);
  const auto line = static_cast<Line>((code_address_ + offset) >> line_shift_);
  const auto [hit, line_arrives_at] = icache_.access(line);
  if (hit) {
    ++counters_.icache_hits;
  } else {
    ++counters_.icache_misses;
    line_arrives_at = l2_.read(line, time, counters_) + miss_latency_;
  }
  buffer.arrives_at[(offset >> block_shift_) % InstructionBuffer::kBlocks] =
      std::max(time + hit_latency_, line_arrives_at);
  buffer.requested_end += 1 << block_shift_;
}

}  // namespace gcnsim::sim
