#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>

#include "isa/memory/address_space.h"
#include "sim/arithmetic.h"
#include "sim/device/device.h"
#include "sim/device/line.h"
#include "sim/launch/statistics.h"
#include "sim/memory/throughput.h"

namespace gcnsim::sim {

// Tells which lines are of pinned host memory. The address space must outlive it.
class HostLines {
 public:
  HostLines(const Device& device, const isa::AddressSpace& memory)
      : ranges_(&memory.host_ranges()), line_shift_(exact_log2(device.line_bytes)) {}

  bool any() const { return !ranges_->empty(); }

  // Line numbers wrap, so this tries each address with that number that is not below a range.
  bool contains(Line line) const {
    for (auto above = ranges_->begin(); above != ranges_->end();) {
      const isa::PhysicalAddress from = above->first >> line_shift_;
      const isa::PhysicalAddress address = (from + static_cast<Line>(line - from)) << line_shift_;
      above = ranges_->upper_bound(address);
      if (address < std::prev(above)->second) return true;
    }
    return false;
  }

 private:
  const std::map<isa::PhysicalAddress, isa::PhysicalAddress>* ranges_;
  int line_shift_;
};

// The PCIe link between L2 and the host's memory. Each direction has its own wires.
class HostLink {
 public:
  explicit HostLink(const Device& device)
      : line_time_(device.line_bytes / bytes_per_cycle(device)), read_latency_(std::llround(read_cycles(device))) {}

  static double bytes_per_cycle(const Device& device) { return device.host_link_gb_per_s * 1000 / device.clock_mhz; }
  static double read_cycles(const Device& device) { return device.host_link_read_latency_ns * device.clock_mhz / 1000; }
  // Of the busier direction.
  static double busy_cycles(const Device& device, const Counters& counters) {
    return static_cast<double>(std::max(counters.host_read_bytes, counters.host_write_bytes)) / bytes_per_cycle(device);
  }

  // Returns when the line arrives.
  Cycle read(Cycle present, Cycle time) { return inbound_.reserve(present, time, line_time_) + read_latency_; }
  Cycle foresee_read(Cycle present, Cycle time) const { return inbound_.foresee(present, time) + read_latency_; }
  // Returns when the line leaves. A write is posted: the host sends no answer.
  Cycle write(Cycle present, Cycle time) { return outbound_.reserve(present, time, line_time_); }

  Cycle read_latency() const { return read_latency_; }
  void settle() { inbound_ = outbound_ = {}; }

 private:
  Throughput inbound_;
  Throughput outbound_;
  ServiceTime line_time_;
  Cycle read_latency_;
};

}  // namespace gcnsim::sim
