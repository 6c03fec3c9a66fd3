#include "sim/memory/l2_cache.h"

#include <algorithm>
#include <utility>

#include "sim/device/dies.h"

namespace gcnsim::sim {

L2Cache::L2Cache(const Device& device, const isa::AddressSpace& memory)
    : dies_(dies_in_use(device)),
      interleaving_(device, device.l2_slices / dies_in_use(device)),
      sets_(device.l2_slice_kib * 1024 / (device.l2_ways * device.line_bytes)),
      hashed_sets_(device.l2_hashed_sets != 0),
      line_bytes_(device.line_bytes),
      atomic_passes_(device.l2_atomic_cycles),
      line_time_(device.line_bytes / device.l2_bytes_per_cycle),
      tags_(device.l2_slices * static_cast<int>(sets_.value()), device.l2_ways),
      policies_(device, MemoryLevel::kL2, tags_),
      lines_(tags_.slots() + 1),
      slices_(device.l2_slices),
      memory_(device),
      host_lines_(device, memory),
      host_link_(device) {}

void L2Cache::settle() {
  for (LineState& state : lines_) state.arrives_at = 0;
  std::ranges::fill(slices_, Slice{});
  memory_.settle();
  host_link_.settle();
}

void L2Cache::drop_host_lines() {
  for (const TagArray::Slot slot : listed_slots_) {
    if (std::exchange(homes_[slot], Home::kUnlisted) != Home::kDram) tags_.invalidate(slot);
  }
  listed_slots_.clear();
}

[[gnu::noinline]] void L2Cache::note_home(TagArray::Slot slot, Line line) {
  homes_.resize(lines_.size());
  const bool is_listed = homes_[slot] != Home::kUnlisted;
  if (host_lines_.contains(line)) {
    if (!is_listed) listed_slots_.push_back(slot);
    homes_[slot] = Home::kHost;
  } else if (is_listed) {
    homes_[slot] = Home::kDram;
  }
}

int L2Cache::most_shards() const {
  const bool is_divisible = memory_.independent_parts() == interleaving_.parts();
  return is_divisible && !policies_.are_in_use() && !host_lines_.any() ? static_cast<int>(interleaving_.parts()) : 1;
}

inline void L2Cache::prefetch(const L2Request& request) const {
  constexpr std::size_t kHostLineBytes = 64;
  const auto* states = reinterpret_cast<const char*>(&lines_[tags_.prefetch(request.place.set)]);
  __builtin_prefetch(states);
  __builtin_prefetch(states + kHostLineBytes);
}

[[gnu::always_inline]] inline L2Cache::Entry L2Cache::allocate(L2Place place, Line line, AccessKind kind, Cycle time,
                                                               int passes, Counters& counters) {
  const Cycle sent_at = time;
  time = slices_[slice_of(place)].reserve(present_, time, line_time_, passes);
  counters.l2_passes += passes;
  counters.l2_queue_cycles += time - sent_at;
  TagArray::Lookup found{};
  if (policies_.are_in_use()) [[unlikely]] {
    // A pinned line's slot is what says that it lies on the host.
    found = policies_.access(tags_, place.set, {line, kind, time, !host_lines_.contains(line)}, counters);
  } else {
    found = tags_.access(place.set, line);
  }
  const auto [slot, hit, replaced] = found;
  LineState& state = lines_[slot];
  Cycle free_at = time;
  if (!hit) {
    if (state.dirty != 0) free_at = memory_.write(replaced, present_, time, counters);
    state = {};
    if (host_lines_.any()) [[unlikely]]
      note_home(slot, line);
  }
  return {state, time, free_at};
}

inline Cycle L2Cache::fill(Line line, LineState& state, Cycle time, Counters& counters) {
  if (is_on_host(state)) [[unlikely]] {
    counters.host_read_bytes += line_bytes_;
    state = {.arrives_at = host_link_.read(present_, time), .valid = kWholeLine};
    counters.host_queue_cycles += state.arrives_at - time - host_link_.read_latency();
    return state.arrives_at;
  }
  state = {.arrives_at = memory_.read(line, present_, time, counters), .valid = kWholeLine, .dirty = state.dirty};
  return state.arrives_at;
}

// Returns when the change is complete.
inline Cycle L2Cache::modify(LineState& state, Cycle time, Counters& counters) {
  if (!is_on_host(state)) [[likely]] {
    state.dirty = 1;
    return time;
  }
  if (std::exchange(homes_[&state - lines_.data()], Home::kHostAndSent) == Home::kHostAndSent) return time;
  const Cycle sent = host_link_.write(present_, time);
  counters.host_write_bytes += line_bytes_;
  counters.host_queue_cycles += sent - time;
  return sent;
}

inline Cycle L2Cache::arrival(Line line, const Entry& entry, bool is_present, Counters& counters) {
  ++(is_present ? counters.l2_hits : counters.l2_misses);
  return std::max(entry.served, is_present ? entry.state.arrives_at : fill(line, entry.state, entry.served, counters));
}

[[gnu::noinline]] void L2Cache::read_ahead(std::uint32_t die, Cycle time, Counters& counters) {
  for (const Line line : policies_.take_prefetches()) {
    const L2Place place = place_of(die, L2Request::Kind::kRead, line);
    if (tags_.way_of(place.set, line)) continue;
    const auto [state, served, free_at] = allocate(place, line, AccessKind::kPrefetch, time, 1, counters);
    ++counters.l2_prefetches;
    fill(line, state, served, counters);
  }
}

inline Cycle L2Cache::read(const L2Request& request, Counters& counters) {
  const Line line = request.access.line;
  const Entry entry = allocate(request.place, line, AccessKind::kLoad, request.time, 1, counters);
  const bool merges = request.kind == L2Request::Kind::kRead || entry.state.arrives_at <= request.issued_at;
  const Cycle ready = arrival(line, entry, entry.state.valid == kWholeLine && merges, counters);
  if (policies_.has_prefetches()) [[unlikely]]
    read_ahead(request.place.die, entry.served, counters);
  return ready;
}

inline Cycle L2Cache::write(const L2Request& request, Counters& counters) {
  const auto [state, served, free_at] =
      allocate(request.place, request.access.line, AccessKind::kStore, request.time, 1, counters);
  ++counters.l2_writes;
  state.valid |= request.access.parts;
  return modify(state, free_at, counters);
}

[[gnu::noinline]] Cycle L2Cache::atomic(const L2Request& request, Counters& counters) {
  const Line line = request.access.line;
  const int passes = request.access.repeats * atomic_passes_;
  const Entry entry = allocate(request.place, line, AccessKind::kAtomic, request.time, passes, counters);
  return modify(entry.state, arrival(line, entry, entry.state.valid == kWholeLine, counters), counters) + passes;
}

[[gnu::flatten]] void L2Cache::serve(std::span<L2Request> requests, Counters* counters,
                                     std::span<const L2Request> upcoming) {
  constexpr std::size_t kAhead = 8;
  for (const L2Request& request : upcoming.first(std::min(kAhead, upcoming.size()))) prefetch(request);
  for (std::size_t index = 0; index < requests.size(); ++index) {
    if (index + kAhead < requests.size()) prefetch(requests[index + kAhead]);
    L2Request& request = requests[index];
    Counters& counted = counters != nullptr ? *counters : *request.counters;
    request.time = request.kind < L2Request::Kind::kWrite    ? read(request, counted)
                   : request.kind == L2Request::Kind::kWrite ? write(request, counted)
                                                             : atomic(request, counted);
  }
}

Cycle L2Cache::foresee(const L2Request& request) const {
  const Line line = request.access.line;
  const Cycle served = slices_[slice_of(request.place)].foresee(present_, request.time);
  if (request.kind == L2Request::Kind::kWrite) return served;
  const int passes = request.kind == L2Request::Kind::kAtomic ? request.access.repeats * atomic_passes_ : 0;
  if (const std::optional<int> way = tags_.way_of(request.place.set, line)) {
    const LineState& state = lines_[tags_.slot_of(request.place.set, *way)];
    if (state.valid == kWholeLine) return std::max<Cycle>(served, state.arrives_at) + passes;
  }
  return passes + (host_lines_.contains(line) ? host_link_.foresee_read(present_, served)
                                              : memory_.foresee_read(line, present_, served));
}

}  // namespace gcnsim::sim
