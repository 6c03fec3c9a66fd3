#pragma once

#include <string_view>

#include "sim/device/line.h"
#include "sim/policies/registry.h"

namespace gcnsim::sim {

// A read or a write-back, as it reaches its channel.
struct DramRequest {
  Line line;  // counted within the channel, so that neighbours would share a row
  bool is_write;
  Cycle now;
  Cycle backlog;        // the cycles of work that the bus has been given, and has not yet done
  int buffered_writes;  // with this request, if it is a write
  int buffer_lines;     // the size of the write buffer
};

// What the bus does before the request's read, if it is one.
struct DramOrder {
  int writes = 0;         // of those buffered; at least one if the buffer is full
  Cycle idle_cycles = 0;  // as for opening a row or turning the bus around; at most policy.hold_limit
};

// Orders a channel's writes among its reads. Each channel has its own instance. A request gets its time as it arrives,
// so reads do not pass each other.
class DramPolicy : public Policy {
 public:
  static constexpr std::string_view kDecision = "dram-scheduler";
  static constexpr bool kIsCopied = true;

  virtual DramOrder schedule(const DramRequest& request) = 0;
};

}  // namespace gcnsim::sim
