#include "sim/memory/l2_cache.h"

#include <algorithm>

namespace gcnsim::sim {
namespace {

// Mixes every bit into the low ones, so that no power-of-two stride maps to a single slice.
std::uint32_t fold_bits(std::uint32_t value) {
  value ^= value >> 16;
  value ^= value >> 8;
  return (value ^ value >> 4) & 0xffff;
}

}  // namespace

L2Cache::L2Cache(const Device& device)
    : slice_count_(device.l2_slices),
      sets_(device.l2_slice_kib * 1024 / (device.l2_ways * device.line_bytes)),
      interleave_shift_(exact_log2(device.l2_interleave / device.line_bytes)),
      hashed_(device.l2_hashed != 0),
      line_bytes_(device.line_bytes),
      atomic_passes_(device.l2_atomic_cycles),
      line_time_(device.line_bytes / device.l2_bytes_per_cycle),
      tags_(device.l2_slices * static_cast<int>(sets_.value()), device.l2_ways,
            replacement_named(device.l2_replacement, device)),
      lines_(tags_.slots()),
      slices_(device.l2_slices, Slice{{}, DramChannel(device)}) {}

void L2Cache::settle() {
  for (LineState& state : lines_) state.arrives_at = 0;
  for (Slice& slice : slices_) {
    slice.port = {};
    slice.channel.settle();
  }
}

inline L2Cache::Place L2Cache::place_of(Line line) const {
  const std::uint32_t block = line >> interleave_shift_;
  const std::uint32_t row = slice_count_.quotient(block);
  const std::uint32_t slice = slice_count_.remainder(hashed_ ? block + fold_bits(row) : block);
  const std::uint32_t line_in_slice = row << interleave_shift_ | (line & ((1U << interleave_shift_) - 1));
  return {slice, slice * sets_.value() + sets_.remainder(line_in_slice)};
}

void L2Cache::prefetch(Line line) const {
  constexpr std::size_t kHostLineBytes = 64;
  const auto* states = reinterpret_cast<const char*>(&lines_[tags_.prefetch(place_of(line).set)]);
  __builtin_prefetch(states);
  __builtin_prefetch(states + kHostLineBytes);
}

inline L2Cache::Entry L2Cache::allocate(Line line, Cycle time, int passes, Counters& counters) {
  const Place place = place_of(line);
  Slice& slice = slices_[place.slice];
  const Cycle sent_at = time;
  time = slice.port.reserve(present_, time, line_time_, passes);
  counters.l2_passes += passes;
  counters.l2_queue_cycles += time - sent_at;
  const auto [slot, hit] = tags_.access(place.set, line);
  LineState& state = lines_[slot];
  Cycle free_at = time;
  if (!hit) {
    if (state.dirty != 0) {
      free_at = slice.channel.write(present_, time);
      counters.dram_write_bytes += line_bytes_;
    }
    state = {};
  }
  return {slice, state, time, free_at};
}

inline Cycle L2Cache::fill(Slice& slice, LineState& state, Cycle time, Counters& counters) const {
  ++counters.l2_misses;
  counters.dram_read_bytes += line_bytes_;
  state = {.arrives_at = slice.channel.read(present_, time), .valid = kWholeLine, .dirty = state.dirty};
  counters.dram_queue_cycles += state.arrives_at - time - slice.channel.read_latency();
  return state.arrives_at;
}

Cycle L2Cache::load(Line line, Cycle time, int passes, bool modifies, Counters& counters) {
  const auto [slice, state, served, free_at] = allocate(line, time, passes, counters);
  if (state.valid == kWholeLine) {
    ++counters.l2_hits;
  } else {
    fill(slice, state, served, counters);
  }
  if (modifies) state.dirty = 1;
  return std::max<Cycle>(served, state.arrives_at);
}

Cycle L2Cache::read_unmerged(Line line, Cycle issued_at, Cycle time, Counters& counters) {
  const auto [slice, state, served, free_at] = allocate(line, time, 1, counters);
  if (state.valid == kWholeLine && state.arrives_at <= issued_at) {
    ++counters.l2_hits;
    return served;
  }
  return fill(slice, state, served, counters);
}

Cycle L2Cache::write(LineAccess access, Cycle time, Counters& counters) {
  const auto [slice, state, served, free_at] = allocate(access.line, time, 1, counters);
  ++counters.l2_writes;
  state.valid |= access.parts;
  state.dirty = 1;
  return free_at;
}

Cycle L2Cache::atomic(LineAccess access, Cycle time, Counters& counters) {
  const int passes = access.repeats * atomic_passes_;
  return load(access.line, time, passes, true, counters) + passes;
}

}  // namespace gcnsim::sim
