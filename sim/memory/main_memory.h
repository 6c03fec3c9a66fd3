#pragma once

#include <optional>
#include <vector>

#include "sim/launch/event_observers.h"
#include "sim/launch/statistics.h"
#include "sim/memory/dram_channel.h"
#include "sim/memory/interleaving.h"
#include "sim/memory/tag_array.h"

namespace gcnsim::sim {

// What lies behind the L2 of every die: the DRAM channels, and on some chips a slice of L3 in front of each.
//
// A line that L3 holds is written to DRAM when it first becomes dirty there, and not when it leaves. The bytes are the
// same in a long launch, and a sample sees them without first filling so large a cache.
class MainMemory {
 public:
  explicit MainMemory(const Device& device);

  // Forgets what is in flight, and keeps the contents.
  void settle();
  // Refreshes are timed from here, so that a launch's time does not depend on those before it.
  void start_at(Cycle start) { start_ = start; }

  // Null for none.
  void report_to(const EventObservers* observers) { observers_ = observers; }

  // Returns when the line arrives.
  Cycle read(Line line, Cycle present, Cycle time, Counters& counters) {
    const Interleaving::Spot spot = locate(line);
    return l3_ ? read_through_l3(spot, line, present, time, counters) : read_dram(spot, line, present, time, counters);
  }

  // The same, for a read that is not made.
  Cycle foresee_read(Line line, Cycle present, Cycle time) const;

  // Into how many runs of channels it divides, such that those of each serve only one slice of each die.
  std::uint32_t independent_parts() const { return interleaving_.parts(); }

  // Returns when the line is written, which frees its place in L2.
  Cycle write(Line line, Cycle present, Cycle time, Counters& counters) {
    const Interleaving::Spot spot = locate(line);
    return l3_ ? write_to_l3(spot, line, present, time, counters)
               : write_dram(spot, line, present, time, counters) + write_latency_;
  }

 private:
  // It keeps no times of arrival, so a line that one die is still fetching is a hit for another.
  struct L3 {
    explicit L3(const Device& device);

    Divisor sets;  // in a slice
    ServiceTime line_time;
    Cycle latency;
    TagArray tags;
    std::vector<std::uint8_t> is_dirty;  // by slot
    std::vector<Throughput> ports;       // by slice

    std::uint32_t set_of(Interleaving::Spot spot) const { return spot.part * sets.value() + sets.remainder(spot.line); }
  };

  Interleaving::Spot locate(Line line) const {
    const Interleaving::Spot slice = interleaving_.locate(line);
    if (behind_a_slice_.parts() == 1) return slice;
    const Interleaving::Spot channel = behind_a_slice_.locate(slice.line);
    return {slice.part * behind_a_slice_.parts() + channel.part, channel.line};
  }

  // How addresses map to banks is not published, so each block is taken to lie in any.
  Cycle arrival(const DramChannel& channel, Line line, Cycle start) const {
    return start + read_latency_ + channel.refresh_left(scatter(interleaving_.block_of(line)), start - start_);
  }

  Cycle read_dram(Interleaving::Spot spot, Line line, Cycle present, Cycle time, Counters& counters) {
    DramChannel& channel = channels_[spot.part];
    const Cycle start = channel.read(spot.line, present, time, counters);
    report(line, AccessKind::kLoad, time, counters);
    counters.dram_read_bytes += line_bytes_;
    counters.dram_queue_cycles += start - time;
    return arrival(channel, line, start);
  }

  Cycle write_dram(Interleaving::Spot spot, Line line, Cycle present, Cycle time, Counters& counters) {
    counters.dram_write_bytes += line_bytes_;
    report(line, AccessKind::kStore, time, counters);
    return channels_[spot.part].write(spot.line, present, time, counters);
  }
  void report(Line line, AccessKind kind, Cycle time, Counters& counters) const {
    if (observers_ == nullptr) [[likely]]
      return;
    const AccessEvent event{MemoryLevel::kDram, {line, kind, time}, std::uint64_t{line} * line_bytes_, true};
    observers_->tell(&EventObserver::accessed, event, counters);
  }

  Cycle read_through_l3(Interleaving::Spot spot, Line line, Cycle present, Cycle time, Counters& counters);
  Cycle write_to_l3(Interleaving::Spot spot, Line line, Cycle present, Cycle time, Counters& counters);

  Interleaving interleaving_;    // as over a die's slices
  Interleaving behind_a_slice_;  // and then over that slice's channels
  int line_bytes_;
  Cycle read_latency_;
  Cycle write_latency_;
  Cycle start_ = 0;
  std::vector<DramChannel> channels_;
  std::optional<L3> l3_;
  const EventObservers* observers_ = nullptr;
};

}  // namespace gcnsim::sim
