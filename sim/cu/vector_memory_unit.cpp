#include "sim/cu/vector_memory_unit.h"

#include <algorithm>

#include "isa/lanes.h"

namespace gcnsim::sim {

VectorMemoryUnit::VectorMemoryUnit(const Device& device, L2Port& l2, const EventObservers& observers)
    : l1_latency_(device.l1_latency),
      l2_latency_(device.l2_latency),
      least_address_cycles_(isa::kLanes / device.vmem_coalesced_lanes),
      cycles_per_line_(device.ideals.endless_l1 || device.l1_tag_banks != 0 ? 0 : 1),
      link_cycles_(device.l1_link_bytes == 0 ? 0 : divide_up(device.line_bytes, device.l1_link_bytes)),
      requests_(device.l1_requests),
      queues_(device.cu_simds, BoundedQueue(device.vmem_queue)),
      l1_(device, MemoryLevel::kL1, device.l1_kib, device.l1_ways, observers),
      l2_(l2) {
  if (device.tlb_entries != 0) tlb_.emplace(device);
}

// One line

inline Cycle VectorMemoryUnit::send_to_l2(L2Request::Kind kind, LineAccess access, const Access& by, Cycle& time,
                                          Cycle* arrives_at) {
  time = std::max(time, requests_.room_at());
  if (link_cycles_ != 0) {
    time = std::max(time, link_free_at_);
    link_free_at_ = time + link_cycles_;
  }
  const Cycle unanswered = kUnanswered + std::ssize(sent_);
  requests_.push(kUnanswered);
  sent_.push_back({l2_.send(kind, access, by.issued_at, time, *by.counters), arrives_at});
  return unanswered;
}

inline Cycle VectorMemoryUnit::load(LineAccess access, const Access& by, Cycle& time) {
  const auto [hit, arrives_at] = l1_.access(access.line, AccessKind::kLoad, time, *by.counters);
  if (hit && (by.record.unmerged ? arrives_at <= by.issued_at : !by.record.bypasses_cache)) {
    ++by.counters->l1_hits;
    return arrives_at;
  }
  ++by.counters->l1_misses;
  if (lists_misses_ && !hit) [[unlikely]]
    missed_.push_back(access.line);
  const auto kind = by.record.unmerged ? L2Request::Kind::kUnmergedRead : L2Request::Kind::kRead;
  return arrives_at = send_to_l2(kind, access, by, time, &arrives_at);
}

inline Cycle VectorMemoryUnit::store(LineAccess access, const Access& by, Cycle& time) {
  if (access.parts == kWholeLine && !by.record.bypasses_cache) {
    l1_.access(access.line, AccessKind::kStore, time, *by.counters).arrives_at = time;
  } else {
    l1_.invalidate(access.line, AccessKind::kStore, time, *by.counters);
  }
  return send_to_l2(L2Request::Kind::kWrite, access, by, time);
}

inline Cycle VectorMemoryUnit::atomic(LineAccess access, const Access& by, Cycle& time) {
  l1_.invalidate(access.line, AccessKind::kAtomic, time, *by.counters);
  return send_to_l2(L2Request::Kind::kAtomic, access, by, time);
}

// A prefetch is dropped rather than stop the unit.
[[gnu::noinline]] void VectorMemoryUnit::read_ahead(const Access& by, Cycle& time) {
  for (const Line line : l1_.policies().take_prefetches()) {
    if (requests_.room_at() == kUnanswered || l1_.holds(line)) continue;
    Cycle& arrives_at = l1_.access(line, AccessKind::kPrefetch, time, *by.counters).arrives_at;
    ++by.counters->l1_prefetches;
    arrives_at = send_to_l2(L2Request::Kind::kRead, {line}, by, time, &arrives_at);
  }
}

// One instruction

inline void VectorMemoryUnit::start(Progress& progress, const Trace& trace) {
  const Access& access = progress.access;
  progress.start = progress.time = std::max(access.issued_at, free_at_);
  queues_[access.simd].settle(progress.start);
  for (int i = 0; tlb_ && i < access.record.lines; ++i) {
    const Cycle ready = tlb_->translate(trace.peek<LineAccess>(i).line, progress.start, *access.counters);
    progress.translation = std::max(progress.translation, ready - progress.start);
  }
}

template <typename Serve>
inline bool VectorMemoryUnit::serve_lines(Progress& progress, Trace& trace, Serve serve) {
  const Access by = progress.access;  // a copy, which no store can alias
  const std::size_t sent_before = sent_.size();
  const int step = cycles_per_line_;
  Cycle time = progress.time;
  Cycle known = progress.done;
  Cycle latest = 0;
  int line = progress.lines_served;
  for (; line < by.record.lines && requests_.room_at() != kUnanswered; ++line, time += step) {
    const Cycle done = serve(trace.take<LineAccess>(), by, time);
    latest = std::max(latest, done);
    known = std::max(known, done < kUnanswered ? done : 0);
  }
  progress.time = time;
  progress.done = known;
  if (latest >= kUnanswered) progress.awaited = static_cast<std::uint32_t>(latest - kUnanswered + 1);
  progress.lines_served = static_cast<std::uint16_t>(line);
  progress.lines_sent += static_cast<std::uint16_t>(sent_.size() - sent_before);
  return line == by.record.lines;
}

inline void VectorMemoryUnit::release_address_unit(Progress& progress) {
  const AccessRecord& record = progress.access.record;
  const int line_cycles = record.lines * cycles_per_line_;
  // A contiguous access streams out at one line a cycle, even if it is misaligned.
  const int busy = record.consecutive ? record.address_cycles : std::max<int>(record.address_cycles, line_cycles);
  const Cycle stalled = progress.time - progress.start - line_cycles;
  progress.access.counters->vmem_busy_cycles += std::max(busy, progress.lines_sent * link_cycles_);
  free_at_ = progress.start + std::max<Cycle>(busy, stalled + std::min(busy, line_cycles));
  // The L1 latency is that of the quickest access, so it already includes that access's address cycles.
  progress.done = std::max(progress.done, free_at_ - least_address_cycles_ + l1_latency_);
}

[[gnu::flatten]] bool VectorMemoryUnit::look_up(Progress& progress, Trace& trace) {
  const Kind kind = progress.access.kind;
  if (kind == Kind::kFree) return true;
  if (progress.start == kUnanswered) start(progress, trace);
  if (kind > Kind::kAtomic) [[unlikely]] {
    if (kind == Kind::kInvalidation) l1_.invalidate_all();
    free_at_ = progress.start + least_address_cycles_;
    progress.done = progress.start + l1_latency_;
    return true;
  }
  if (l1_.policies().are_in_use()) [[unlikely]]
    l1_.policies().set_requester(progress.access.requester);
  const bool is_whole =
      kind == Kind::kLoad    ? serve_lines(progress, trace, [this](auto&&... line) { return load(line...); })
      : kind == Kind::kStore ? serve_lines(progress, trace, [this](auto&&... line) { return store(line...); })
                             : serve_lines(progress, trace, [this](auto&&... line) { return atomic(line...); });
  if (!is_whole) return false;
  if (l1_.policies().has_prefetches()) [[unlikely]]
    read_ahead(progress.access, progress.time);
  release_address_unit(progress);
  return true;
}

inline Cycle VectorMemoryUnit::finish(const Progress& progress) {
  if (progress.access.kind > Kind::kAtomic) return progress.done;
  return last_return_ =
             std::max(progress.done + progress.translation, last_return_ + progress.access.record.address_cycles);
}

Service VectorMemoryUnit::issue(Trace& trace) {
  const bool was_behind = looked_up_ + 1 != kept_.size();
  Progress& progress = kept_.back();
  const Access& access = progress.access;
  if (access.kind != Kind::kFree) queues_[access.simd].push(kUnanswered);
  if (was_behind || !look_up(progress, trace)) {
    for (int line = progress.lines_served; line < access.record.lines; ++line) backlog_.put(trace.take<LineAccess>());
    return {progress.start, kUnanswered};
  }
  if (kept_.size() > 1 || progress.awaited != 0) {
    ++looked_up_;
    return {progress.start, kUnanswered};
  }
  const Service service{progress.start, finish(progress)};
  kept_.clear();
  return service;
}

// Between windows

// No answer is earlier than `now`, as the waves have run up to then without it.
void VectorMemoryUnit::settle_requests(Cycle now) {
  auto awaiting = kept_.begin();
  for (std::uint32_t number = 0; number < sent_.size(); ++number) {
    const auto [ticket, arrives_at] = sent_[number];
    const Cycle done = std::max(now, l2_.answer(ticket) + l2_latency_);
    requests_.settle(done);
    if (arrives_at != nullptr && *arrives_at == kUnanswered + number) *arrives_at = done;
    // Those after the first to await it finish later anyway.
    for (; awaiting != kept_.end() && awaiting->awaited <= number; ++awaiting) awaiting->awaited = 0;
    if (awaiting != kept_.end()) awaiting->done = std::max(awaiting->done, done);
  }
  for (; awaiting != kept_.end(); ++awaiting) awaiting->awaited = 0;
  sent_.clear();
}

void VectorMemoryUnit::take_answers(Cycle now, Listener& listener) {
  if (!sent_.empty()) settle_requests(now);
  l2_.clear();
  if (kept_.empty()) return;
  for (; is_behind() && look_up(kept_[looked_up_], backlog_); ++looked_up_)
    listener.looked_up(kept_[looked_up_].access);
  backlog_.drop_taken();
  std::size_t count = 0;
  for (; count < looked_up_ && kept_[count].awaited == 0; ++count)
    listener.finished(kept_[count].access, std::max(now, finish(kept_[count])));
  kept_.erase(kept_.begin(), kept_.begin() + static_cast<std::ptrdiff_t>(count));
  looked_up_ -= count;
}

}  // namespace gcnsim::sim
