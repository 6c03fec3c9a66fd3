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
  std::ranges::fill(slices_, Throughput{});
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

inline L2Cache::Place L2Cache::place_of(std::uint32_t first_slice, Line line) const {
  const Interleaving::Spot spot = interleaving_.locate(line);
  const std::uint32_t slice = first_slice + spot.part;
  return {slice, slice * sets_.value() + sets_.remainder(hashed_sets_ ? scatter(spot.line) : spot.line)};
}

void L2Cache::prefetch(std::uint32_t first_slice, Line line) const {
  constexpr std::size_t kHostLineBytes = 64;
  const auto* states = reinterpret_cast<const char*>(&lines_[tags_.prefetch(place_of(first_slice, line).set)]);
  __builtin_prefetch(states);
  __builtin_prefetch(states + kHostLineBytes);
}

inline L2Cache::Entry L2Cache::allocate(std::uint32_t first_slice, Line line, AccessKind kind, Cycle time, int passes,
                                        Counters& counters) {
  const Place place = place_of(first_slice, line);
  const Cycle sent_at = time;
  time = slices_[place.slice].reserve(present_, time, line_time_, passes);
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

Cycle L2Cache::load(std::uint32_t first_slice, Line line, Cycle time, int passes, bool modifies, Counters& counters) {
  const auto [state, served, free_at] =
      allocate(first_slice, line, modifies ? AccessKind::kAtomic : AccessKind::kLoad, time, passes, counters);
  if (state.valid == kWholeLine) {
    ++counters.l2_hits;
  } else {
    ++counters.l2_misses;
    fill(line, state, served, counters);
  }
  const Cycle ready = std::max<Cycle>(served, state.arrives_at);
  if (modifies) return modify(state, ready, counters);
  if (policies_.has_prefetches()) [[unlikely]]
    read_ahead(first_slice, served, counters);
  return ready;
}

[[gnu::noinline]] void L2Cache::read_ahead(std::uint32_t first_slice, Cycle time, Counters& counters) {
  for (const Line line : policies_.take_prefetches()) {
    if (tags_.way_of(place_of(first_slice, line).set, line)) continue;
    const auto [state, served, free_at] = allocate(first_slice, line, AccessKind::kPrefetch, time, 1, counters);
    ++counters.l2_prefetches;
    fill(line, state, served, counters);
  }
}

Cycle L2Cache::read_unmerged(std::uint32_t first_slice, Line line, Cycle issued_at, Cycle time, Counters& counters) {
  const auto [state, served, free_at] = allocate(first_slice, line, AccessKind::kLoad, time, 1, counters);
  const bool hit = state.valid == kWholeLine && state.arrives_at <= issued_at;
  ++(hit ? counters.l2_hits : counters.l2_misses);
  const Cycle ready = hit ? served : fill(line, state, served, counters);
  if (policies_.has_prefetches()) [[unlikely]]
    read_ahead(first_slice, served, counters);
  return ready;
}

Cycle L2Cache::write(std::uint32_t first_slice, LineAccess access, Cycle time, Counters& counters) {
  const auto [state, served, free_at] = allocate(first_slice, access.line, AccessKind::kStore, time, 1, counters);
  ++counters.l2_writes;
  state.valid |= access.parts;
  return modify(state, free_at, counters);
}

Cycle L2Cache::atomic(LineAccess access, Cycle time, Counters& counters) {
  const int passes = access.repeats * atomic_passes_;
  const std::uint32_t home = dies_.remainder(scatter(access.line));
  return load(home * interleaving_.parts(), access.line, time, passes, true, counters) + passes;
}

}  // namespace gcnsim::sim
