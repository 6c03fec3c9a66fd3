#pragma once

#include <cmath>

#include "sim/device/device.h"
#include "sim/memory/throughput.h"

namespace gcnsim::sim {

// The DRAM behind one L2 slice. Reads and write-backs share its bandwidth.
class DramChannel {
 public:
  explicit DramChannel(const Device& device)
      : line_time_(device.line_bytes * device.l2_slices * device.clock_mhz /
                   (device.dram_gb_per_s * device.dram_efficiency * 1000)),
        latency_(std::llround(device.dram_latency_ns * device.clock_mhz / 1000)) {}

  // When the line has arrived.
  Cycle read(Cycle present, Cycle time) { return bus_.reserve(present, time, line_time_) + latency_; }
  // When the channel has taken the line.
  Cycle write(Cycle present, Cycle time) { return bus_.reserve(present, time, line_time_); }

  void settle() { bus_ = {}; }

 private:
  Throughput bus_;
  ServiceTime line_time_;
  Cycle latency_;
};

}  // namespace gcnsim::sim
