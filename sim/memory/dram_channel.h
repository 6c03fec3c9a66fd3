#pragma once

#include <cmath>

#include "sim/device/device.h"
#include "sim/memory/throughput.h"

namespace gcnsim::sim {

// The DRAM behind one L2 slice. Reads and write-backs share its bandwidth.
class DramChannel {
 public:
  explicit DramChannel(const Device& device)
      : read_time_(line_time(device, device.dram_efficiency)),
        write_time_(line_time(device, device.dram_write_efficiency)),
        read_latency_(cycles(device, device.dram_latency_ns)),
        write_latency_(cycles(device, device.dram_write_latency_ns)) {}

  // Returns when the line arrives.
  Cycle read(Cycle present, Cycle time) { return bus_.reserve(present, time, read_time_) + read_latency_; }
  // Returns when the line is written, which frees its place in L2.
  Cycle write(Cycle present, Cycle time) { return bus_.reserve(present, time, write_time_) + write_latency_; }

  Cycle read_latency() const { return read_latency_; }
  void settle() { bus_ = {}; }

 private:
  static Cycle cycles(const Device& device, double ns) { return std::llround(ns * device.clock_mhz / 1000); }
  static double line_time(const Device& device, double efficiency) {
    return device.line_bytes * device.l2_slices * device.clock_mhz / (device.dram_gb_per_s * efficiency * 1000);
  }

  Throughput bus_;
  ServiceTime read_time_;
  ServiceTime write_time_;
  Cycle read_latency_;
  Cycle write_latency_;
};

}  // namespace gcnsim::sim
