#include "sim/cu/vector_memory_unit.h"

#include <algorithm>

#include "isa/instruction/lanes.h"

namespace gcnsim::sim {

VectorMemoryUnit::VectorMemoryUnit(const Device& device, L2Cache& l2, Counters& counters)
    : l1_latency_(device.l1_latency),
      l2_latency_(device.l2_latency),
      least_address_cycles_(isa::kLanes / device.vmem_coalesced_lanes),
      cycles_per_line_(device.ideals.endless_l1 ? 0 : 1),
      free_scratch_(device.ideals.free_scratch),
      requests_(device.l1_requests),
      l1_(device.l1_kib, device.l1_ways, device.line_bytes, replacement_named(device.l1_replacement, device)),
      l2_(l2),
      counters_(counters) {}

template <typename Request>
Cycle VectorMemoryUnit::send_to_l2(Cycle& time, Request request) {
  time = std::max(time, requests_.room_at());
  const Cycle done = request() + l2_latency_;
  requests_.push(done);
  return done;
}

inline void VectorMemoryUnit::count_miss(Line line, bool is_absent) {
  ++counters_.l1_misses;
  if (lists_misses_ && is_absent) [[unlikely]]
    missed_.push_back(line);
}

inline Cycle VectorMemoryUnit::load_unmerged(Line line, Cycle issued_at, Cycle& time) {
  const auto [hit, arrives_at] = l1_.access(line);
  if (hit && arrives_at <= issued_at) {
    ++counters_.l1_hits;
    return arrives_at;
  }
  count_miss(line, !hit);
  return arrives_at = send_to_l2(time, [&] { return l2_.read_unmerged(line, issued_at, time, counters_); });
}

inline Cycle VectorMemoryUnit::load(Line line, bool bypass, Cycle& time) {
  const auto [hit, arrives_at] = l1_.access(line);
  if (hit && !bypass) {
    ++counters_.l1_hits;
    return arrives_at;
  }
  count_miss(line, !hit);
  return arrives_at = send_to_l2(time, [&] { return l2_.read(line, time, counters_); });
}

inline Cycle VectorMemoryUnit::store(LineAccess access, bool bypass, Cycle& time) {
  if (access.parts == kWholeLine && !bypass) {
    l1_.access(access.line).arrives_at = time;
  } else {
    l1_.invalidate(access.line);
  }
  return send_to_l2(time, [&] { return l2_.write(access, time, counters_); });
}

inline Cycle VectorMemoryUnit::atomic(LineAccess access, Cycle& time) {
  l1_.invalidate(access.line);
  return send_to_l2(time, [&] { return l2_.atomic(access, time, counters_); });
}

Service VectorMemoryUnit::access(isa::Cost cost, const AccessRecord& record, Trace& trace, Cycle now) {
  if (record.scratch && free_scratch_) [[unlikely]] {
    trace.skip(record.lines);
    return {now, now};
  }
  const Cycle start = std::max(now, free_at_);
  Cycle time = start;
  Cycle done = 0;
  for (int i = 0; i < record.lines; ++i) l2_.prefetch(trace.peek<LineAccess>(i).line);
  const auto serve_lines = [&, lines = record.lines, step = cycles_per_line_](auto serve) {
    for (int i = 0; i < lines; ++i, time += step) done = std::max(done, serve(trace.take<LineAccess>()));
  };
  const bool bypass = record.bypasses_cache;
  if (record.unmerged) {
    serve_lines([&](LineAccess access) { return load_unmerged(access.line, now, time); });
  } else if (cost == isa::Cost::kVectorLoad) {
    serve_lines([&](LineAccess access) { return load(access.line, bypass, time); });
  } else if (cost == isa::Cost::kVectorStore) {
    serve_lines([&](LineAccess access) { return store(access, bypass, time); });
  } else {
    serve_lines([&](LineAccess access) { return atomic(access, time); });
  }
  const int line_cycles = record.lines * cycles_per_line_;
  // A contiguous access streams out at one line a cycle, even if it is misaligned.
  const int busy = record.consecutive ? record.address_cycles : std::max<int>(record.address_cycles, line_cycles);
  const Cycle stalled = time - start - line_cycles;
  counters_.vmem_busy_cycles += busy;
  free_at_ = start + std::max<Cycle>(busy, stalled + std::min(busy, line_cycles));
  // The L1 latency is that of the quickest access, so it already includes that access's address cycles.
  done = std::max(done, free_at_ - least_address_cycles_ + l1_latency_);
  if (cost != isa::Cost::kVectorStore) done = last_return_ = std::max(done, last_return_ + record.address_cycles);
  return {start, done};
}

Service VectorMemoryUnit::invalidate(Cycle now) {
  const Cycle start = std::max(now, free_at_);
  l1_.invalidate_all();
  free_at_ = start + least_address_cycles_;
  return {start, start + l1_latency_};
}

}  // namespace gcnsim::sim
