#pragma once

#include <algorithm>
#include <utility>

#include "sim/device/device.h"
#include "sim/launch/statistics.h"
#include "sim/memory/throughput.h"
#include "sim/policies/chosen.h"
#include "sim/policies/dram.h"

namespace gcnsim::sim {

// One channel of DRAM. Reads and write-backs share its bandwidth. Turning the bus around is slow, so writes gather in a
// buffer and go out in batches, which reads wait for. Its banks refresh one at a time, so a refresh delays the reads of
// one bank and leaves the bus to the others.
class alignas(64) DramChannel {
 public:
  explicit DramChannel(const Device& device)
      : refresh_interval_(std::max<Cycle>(1, device.cycles_in(device.dram_refresh_interval_ns))),
        refresh_(device.cycles_in(device.dram_refresh_ns)),
        read_time_(line_time(device, device.dram_efficiency)),
        write_time_(line_time(device, device.dram_write_efficiency)),
        write_batch_(std::max(1, device.dram_write_batch_bytes / device.line_bytes)),
        hold_limit_(device.policy_hold_limit),
        policy_(device.dram_scheduler, device) {}

  // Returns when the channel starts on the line, which is counted within the channel.
  Cycle read(Line line, Cycle present, Cycle time, Counters& counters) {
    if (policy_) [[unlikely]]
      follow_policy(line, false, present, time, counters);
    return bus_.reserve(present, time, read_time_);
  }
  Cycle foresee_read(Cycle present, Cycle time) const { return bus_.foresee(present, time); }

  // Returns when the buffer takes the line, which is no sooner than the latest batch starts to leave it.
  Cycle write(Line line, Cycle present, Cycle time, Counters& counters) {
    ++buffered_;
    if (policy_) [[unlikely]] {
      follow_policy(line, true, present, time, counters);
    } else if (buffered_ == write_batch_) {
      make_writes(buffered_, present);
    }
    return std::max(time, batch_start_);
  }

  // What is left at `time` of the refresh of a bank. Any number may name the bank, and sets when its turn comes.
  Cycle refresh_left(std::uint32_t bank, Cycle time) const {
    return refresh_ == 0 ? 0 : std::max<Cycle>(0, refresh_ - (time + bank) % refresh_interval_);
  }

  void settle() {
    bus_ = {};
    batch_start_ = 0;
    buffered_ = 0;
  }

 private:
  static double line_time(const Device& device, double efficiency) {
    return device.line_bytes * device.l2_slices * device.clock_mhz / (device.dram_gb_per_s * efficiency * 1000);
  }

  [[gnu::noinline]] void follow_policy(Line line, bool is_write, Cycle present, Cycle time, Counters& counters);
  void make_writes(int count, Cycle present) {
    batch_start_ = bus_.reserve(present, present, write_time_, count);
    buffered_ -= count;
  }

  Cycle refresh_interval_;
  Cycle refresh_;
  Throughput bus_;
  ServiceTime read_time_;
  ServiceTime write_time_;
  int write_batch_;  // in lines
  int buffered_ = 0;
  Cycle batch_start_ = 0;
  int hold_limit_;
  Chosen<DramPolicy> policy_;
};

}  // namespace gcnsim::sim
