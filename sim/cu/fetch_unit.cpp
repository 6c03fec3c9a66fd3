#include "sim/cu/fetch_unit.h"

#include <algorithm>

namespace gcnsim::sim {

void FetchUnit::fetch(InstructionBuffer& buffer, Cycle now, Cycle time) {
  // As in Throughput, a request for a later time books the port from `now`, so that it holds up no earlier one.
  const Cycle slot = std::max(port_free_at_, now);
  port_free_at_ = slot + turn_;
  time = std::max(time, slot);

  const auto offset = static_cast<std::uint64_t>(buffer.requested_end);
  const auto line = static_cast<Line>((code_address_ + offset) >> line_shift_);
  const auto [hit, line_arrives_at] = icache_.access(line);
  if (hit) {
    ++counters_.icache_hits;
  } else {
    line_arrives_at = read_from_l2(line, time);
  }
  buffer.arrives_at[(offset >> block_shift_) % InstructionBuffer::kBlocks] =
      std::max(time + hit_latency_, line_arrives_at);
  buffer.requested_end += 1 << block_shift_;
  const bool starts_line = (code_address_ + offset) % (1U << line_shift_) == 0;
  if (!hit || (buffer.prefetches && starts_line)) [[unlikely]]
    buffer.prefetches = prefetch_after(line, time);
}

Cycle FetchUnit::read_from_l2(Line line, Cycle time) {
  if (never_misses_) return 0;
  ++counters_.icache_misses;
  return l2_.read(line, time, counters_) + miss_latency_;
}

bool FetchUnit::prefetch_after(Line line, Cycle time) {
  bool missed = false;
  for (int ahead = 1; ahead <= prefetch_lines_; ++ahead) {
    const auto [hit, arrives_at] = icache_.access(line + ahead);
    if (!hit) arrives_at = read_from_l2(line + ahead, time);
    missed |= arrives_at > time;
  }
  return missed;
}

}  // namespace gcnsim::sim
