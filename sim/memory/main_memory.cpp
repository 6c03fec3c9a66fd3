#include "sim/memory/main_memory.h"

#include <algorithm>
#include <utility>

#include "sim/device/dies.h"

namespace gcnsim::sim {
namespace {

int l3_sets_in_a_slice(const Device& device) {
  const std::int64_t lines = (std::int64_t{device.l3_mib} << 20) / device.line_bytes;
  return std::max(1, static_cast<int>(lines / device.l2_slices / device.l3_ways));
}

// A device that was cut down may have slices that do not divide among its dies.
int channels_behind_a_slice(const Device& device) {
  return device.l2_slices % dies_in_use(device) == 0 ? dies_in_use(device) : 1;
}

}  // namespace

MainMemory::L3::L3(const Device& device)
    : sets(l3_sets_in_a_slice(device)),
      line_time(device.line_bytes * device.l2_slices * device.clock_mhz / (device.l3_gb_per_s * 1000)),
      latency(device.cycles_in(device.l3_latency_ns)),
      tags(device.l2_slices * static_cast<int>(sets.value()), device.l3_ways),
      is_dirty(tags.slots()),
      ports(device.l2_slices) {}

MainMemory::MainMemory(const Device& device)
    : interleaving_(device, device.l2_slices / channels_behind_a_slice(device)),
      behind_a_slice_(device, channels_behind_a_slice(device)),
      line_bytes_(device.line_bytes),
      read_latency_(device.cycles_in(device.dram_latency_ns)),
      write_latency_(device.cycles_in(device.dram_write_latency_ns)),
      channels_(device.l2_slices, DramChannel(device)) {
  if (device.l3_mib != 0) l3_.emplace(device);
}

void MainMemory::settle() {
  for (DramChannel& channel : channels_) channel.settle();
  if (l3_) std::ranges::fill(l3_->ports, Throughput{});
}

Cycle MainMemory::foresee_read(Line line, Cycle present, Cycle time) const {
  const Interleaving::Spot spot = locate(line);
  if (l3_) {
    time = l3_->ports[spot.part].foresee(present, time);
    if (l3_->tags.way_of(l3_->set_of(spot), line)) return time + l3_->latency;
  }
  const DramChannel& channel = channels_[spot.part];
  return arrival(channel, line, channel.foresee_read(present, time));
}

Cycle MainMemory::read_through_l3(Interleaving::Spot spot, Line line, Cycle present, Cycle time, Counters& counters) {
  L3& l3 = *l3_;
  const Cycle served = l3.ports[spot.part].reserve(present, time, l3.line_time);
  ++counters.l3_passes;
  counters.dram_queue_cycles += served - time;
  const TagArray::Lookup found = l3.tags.access(l3.set_of(spot), line);
  if (found.hit) {
    ++counters.l3_hits;
    return served + l3.latency;
  }
  l3.is_dirty[found.slot] = 0;
  return read_dram(spot, line, present, served, counters);
}

Cycle MainMemory::write_to_l3(Interleaving::Spot spot, Line line, Cycle present, Cycle time, Counters& counters) {
  L3& l3 = *l3_;
  const Cycle served = l3.ports[spot.part].reserve(present, time, l3.line_time);
  ++counters.l3_passes;
  const TagArray::Lookup found = l3.tags.access(l3.set_of(spot), line);
  const bool was_dirty = std::exchange(l3.is_dirty[found.slot], 1) != 0 && found.hit;
  return (was_dirty ? served : write_dram(spot, line, present, served, counters)) + write_latency_;
}

}  // namespace gcnsim::sim
