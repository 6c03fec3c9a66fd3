#include "sim/cu/vector_memory_unit.h"

#include <algorithm>

#include "isa/instruction/lanes.h"

namespace gcnsim::sim {

VectorMemoryUnit::VectorMemoryUnit(const Device& device, L2Cache::Port l2, const EventObservers& observers)
    : l1_latency_(device.l1_latency),
      l2_latency_(device.l2_latency),
      least_address_cycles_(isa::kLanes / device.vmem_coalesced_lanes),
      cycles_per_line_(device.ideals.endless_l1 || device.l1_tag_banks != 0 ? 0 : 1),
      link_cycles_(device.l1_link_bytes == 0 ? 0 : divide_up(device.line_bytes, device.l1_link_bytes)),
      free_scratch_(device.ideals.free_scratch),
      requests_(device.l1_requests),
      l1_(device, MemoryLevel::kL1, device.l1_kib, device.l1_ways, observers),
      l2_(l2) {
  if (device.tlb_entries != 0) tlb_.emplace(device);
}

template <typename Request>
Cycle VectorMemoryUnit::send_to_l2(Cycle& time, Request request) {
  time = std::max(time, requests_.room_at());
  if (link_cycles_ != 0) {
    time = std::max(time, link_free_at_);
    link_free_at_ = time + link_cycles_;
  }
  const Cycle done = request() + l2_latency_;
  requests_.push(done);
  return done;
}

inline void VectorMemoryUnit::count_miss(Line line, bool is_absent) {
  ++counters_->l1_misses;
  if (lists_misses_ && is_absent) [[unlikely]]
    missed_.push_back(line);
}

inline Cycle VectorMemoryUnit::load_unmerged(Line line, Cycle issued_at, Cycle& time) {
  const auto [hit, arrives_at] = l1_.access(line, AccessKind::kLoad, time, *counters_);
  if (hit && arrives_at <= issued_at) {
    ++counters_->l1_hits;
    return arrives_at;
  }
  count_miss(line, !hit);
  return arrives_at = send_to_l2(time, [&] { return l2_.read_unmerged(line, issued_at, time, *counters_); });
}

inline Cycle VectorMemoryUnit::load(Line line, bool bypass, Cycle& time) {
  const auto [hit, arrives_at] = l1_.access(line, AccessKind::kLoad, time, *counters_);
  if (hit && !bypass) {
    ++counters_->l1_hits;
    return arrives_at;
  }
  count_miss(line, !hit);
  return arrives_at = send_to_l2(time, [&] { return l2_.read(line, time, *counters_); });
}

inline Cycle VectorMemoryUnit::store(LineAccess access, bool bypass, Cycle& time) {
  if (access.parts == kWholeLine && !bypass) {
    l1_.access(access.line, AccessKind::kStore, time, *counters_).arrives_at = time;
  } else {
    l1_.invalidate(access.line, AccessKind::kStore, time, *counters_);
  }
  return send_to_l2(time, [&] { return l2_.write(access, time, *counters_); });
}

inline Cycle VectorMemoryUnit::atomic(LineAccess access, Cycle& time) {
  l1_.invalidate(access.line, AccessKind::kAtomic, time, *counters_);
  return send_to_l2(time, [&] { return l2_.atomic(access, time, *counters_); });
}

void VectorMemoryUnit::read_ahead(Cycle& time) {
  l1_.prefetch(time, *counters_, [&](Line line) {
    ++counters_->l1_prefetches;
    return send_to_l2(time, [&] { return l2_.read(line, time, *counters_); });
  });
}

Cycle VectorMemoryUnit::translate(const Trace& trace, int lines, Cycle start) {
  if (!tlb_) return 0;
  Cycle ready = start;
  for (int i = 0; i < lines; ++i)
    ready = std::max(ready, tlb_->translate(trace.peek<LineAccess>(i).line, start, *counters_));
  return ready - start;
}

Service VectorMemoryUnit::access(isa::Cost cost, const AccessRecord& record, Trace& trace, Cycle now,
                                 Counters& counters) {
  counters_ = &counters;
  if (record.scratch && free_scratch_) [[unlikely]] {
    trace.skip(record.lines);
    return {now, now};
  }
  const Cycle start = std::max(now, free_at_);
  Cycle time = start;
  Cycle done = 0;
  for (int i = 0; i < record.lines; ++i) l2_.prefetch(trace.peek<LineAccess>(i).line);
  const Cycle translation = translate(trace, record.lines, start);
  const std::uint64_t sent_before = counters_->l1_misses;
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
  if (l1_.policies().has_prefetches()) [[unlikely]]
    read_ahead(time);
  const int line_cycles = record.lines * cycles_per_line_;
  // A contiguous access streams out at one line a cycle, even if it is misaligned.
  const int busy = record.consecutive ? record.address_cycles : std::max<int>(record.address_cycles, line_cycles);
  const Cycle stalled = time - start - line_cycles;
  const int sent = cost == isa::Cost::kVectorLoad ? static_cast<int>(counters_->l1_misses - sent_before) : record.lines;
  counters_->vmem_busy_cycles += std::max(busy, sent * link_cycles_);
  free_at_ = start + std::max<Cycle>(busy, stalled + std::min(busy, line_cycles));
  // The L1 latency is that of the quickest access, so it already includes that access's address cycles.
  done = std::max(done, free_at_ - least_address_cycles_ + l1_latency_) + translation;
  done = last_return_ = std::max(done, last_return_ + record.address_cycles);
  return {start, done};
}

Service VectorMemoryUnit::control_cache(const isa::Instruction& instruction, bool has_scopes, Cycle now) {
  const Cycle start = std::max(now, free_at_);
  // A group shares one L1, so an invalidation for no wider a scope leaves it alone.
  const bool is_for_group = has_scopes && instruction.memory.scope < isa::Scope::kDevice;
  if (!instruction.opcode->has(isa::Trait::kL2Only) && !is_for_group) l1_.invalidate_all();
  free_at_ = start + least_address_cycles_;
  return {start, start + l1_latency_};
}

}  // namespace gcnsim::sim
