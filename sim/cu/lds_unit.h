#pragma once

#include <algorithm>
#include <vector>

#include "isa/lanes.h"
#include "sim/arithmetic.h"
#include "sim/cu/trace.h"
#include "sim/launch/statistics.h"
#include "sim/memory/bounded_queue.h"

namespace gcnsim::sim {

// A CU's LDS: one set of banks, which each pair of SIMDs reaches through its own port.
class LdsUnit {
 public:
  explicit LdsUnit(const Device& device)
      : pipeline_latency_(std::max(0, device.lds_latency - isa::kLanes * 4 / device.lds_port_bytes)),
        port_free_at_(divide_up(device.cu_simds, 2)) {}

  Service access(int simd, int port_cycles, const AccessRecord& record, Cycle now, Counters& counters) {
    Cycle& port_free_at = port_free_at_[simd / 2];
    const Cycle port_start = std::max(now, port_free_at);
    port_free_at = port_start + port_cycles;
    // The banks are booked from `now`, so that one pair's backlog does not keep the other pair from idle banks.
    const Cycle bank_start = std::max(now, banks_free_at_);
    banks_free_at_ = bank_start + record.bank_cycles;
    counters.lds_port_cycles += port_cycles;
    counters.lds_busy_cycles += record.bank_cycles;
    counters.lds_conflict_cycles += record.conflict_cycles;
    return {std::max(port_start, bank_start), std::max(port_free_at, banks_free_at_) + pipeline_latency_};
  }

 private:
  int pipeline_latency_;
  std::vector<Cycle> port_free_at_;
  Cycle banks_free_at_ = 0;
};

}  // namespace gcnsim::sim
