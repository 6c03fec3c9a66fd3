#include "sim/cu/fetch_unit.h"

#include <fmt/format.h>

#include <algorithm>

namespace gcnsim::sim {

FetchUnit::FetchUnit(const Device& device, FirstLevelCache& icache, L2Port& l2)
    : block_shift_(exact_log2(device.fetch_bytes)),
      line_shift_(exact_log2(device.line_bytes)),
      refill_level_(device.fetch_buffer_bytes - device.fetch_bytes),
      turn_(device.ideals.free_fetch ? 0 : device.cu_simds),
      hit_latency_(device.ideals.free_fetch ? 0 : device.icache_latency),
      miss_latency_(device.scalar_cache_miss_latency),
      prefetch_lines_(device.icache_prefetcher == kHardwarePrefetcher ? device.icache_prefetch_lines : 0),
      never_misses_(device.ideals.free_fetch),
      icache_(icache),
      l2_(l2),
      arbiter_(device.fetch_arbiter, device) {}

[[gnu::always_inline]] inline void FetchUnit::fetch(InstructionBuffer& buffer, std::int64_t offset, Cycle time) {
  Counters& counters = *buffer.counters;
  const std::uint64_t address = buffer.code_address + offset;
  const auto line = static_cast<Line>(address >> line_shift_);
  const auto [hit, line_arrives_at] = icache_.access(line, AccessKind::kLoad, time, counters);
  if (hit) {
    ++counters.icache_hits;
  } else {
    line_arrives_at = read_from_l2(line, time, counters);
  }
  buffer.arrives_at[block_of(offset)] = std::max(time + hit_latency_, line_arrives_at);

  const bool starts_line = address % (1U << line_shift_) == 0;
  if (!hit || (buffer.prefetches && starts_line) || icache_.policies().has_prefetches()) [[unlikely]]
    buffer.prefetches = prefetch_after(line, time, counters);
}

void FetchUnit::request(InstructionBuffer& buffer, Cycle now, Cycle time) {
  const std::int64_t offset = std::exchange(buffer.requested_end, buffer.requested_end + (1 << block_shift_));
  if (has_arbiter_) [[unlikely]] {
    buffer.arrives_at[block_of(offset)] = InstructionBuffer::kUnfetched + time;
    return;
  }
  // As in Throughput, a request for a later time books the port from `now`, so that it holds up no earlier one.
  const Cycle slot = std::max(port_free_at_, now);
  port_free_at_ = slot + turn_;
  fetch(buffer, offset, std::max(time, slot));
}

Cycle FetchUnit::asked_at(const InstructionBuffer& buffer) const {
  if (buffer.fetched_end == buffer.requested_end) return kNever;
  return arrival(buffer, buffer.fetched_end) - InstructionBuffer::kUnfetched;
}

Cycle FetchUnit::next_request(std::span<Wavefront* const> waves) const {
  Cycle earliest = kNever;
  for (const Wavefront* wave : waves) earliest = std::min(earliest, asked_at(wave->buffer));
  return earliest;
}

Wavefront* FetchUnit::arbitrate(std::span<Wavefront* const> waves, Cycle now) {
  requests_.clear();
  requesters_.clear();
  for (Wavefront* wave : waves) {
    const Cycle since = asked_at(wave->buffer);
    if (since > now) continue;
    const std::int64_t issued_end = wave->launch->instructions[wave->step - wave->launch->steps].offset;
    requests_.push_back(
        {wave->id.number, since, static_cast<int>(std::max<std::int64_t>(0, wave->buffer.fetched_end - issued_end))});
    requesters_.push_back(wave);
  }
  if (requests_.empty()) return nullptr;
  const std::size_t index = arbiter_.ask(&requesters_.front()->launch->counters().declared, &FetchArbiter::pick,
                                         std::span<const FetchRequest>(requests_), now);
  if (index >= requests_.size()) arbiter_.refuse(fmt::format("picked request {} of {}", index, requests_.size()));
  InstructionBuffer& buffer = requesters_[index]->buffer;
  fetch(buffer, std::exchange(buffer.fetched_end, buffer.fetched_end + (1 << block_shift_)), now);
  return requesters_[index];
}

Cycle FetchUnit::read_from_l2(Line line, Cycle time, Counters& counters) {
  if (never_misses_) return 0;
  ++counters.icache_misses;
  return l2_.send_and_foresee(L2Request::Kind::kRead, {line}, time, counters) + miss_latency_;
}

bool FetchUnit::prefetch_after(Line line, Cycle time, Counters& counters) {
  for (const Line wanted : icache_.policies().take_prefetches()) {
    if (!icache_.holds(wanted))
      icache_.access(wanted, AccessKind::kPrefetch, time, counters).arrives_at = read_from_l2(wanted, time, counters);
  }
  bool missed = false;
  for (int ahead = 1; ahead <= prefetch_lines_; ++ahead) {
    const auto [hit, arrives_at] = icache_.access(line + ahead, AccessKind::kPrefetch, time, counters);
    if (!hit) arrives_at = read_from_l2(line + ahead, time, counters);
    missed |= arrives_at > time;
  }
  return missed;
}

}  // namespace gcnsim::sim
