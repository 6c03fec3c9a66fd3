#include "sim/memory/dram_channel.h"

#include <fmt/format.h>

namespace gcnsim::sim {

void DramChannel::follow_policy(Line line, bool is_write, Cycle present, Cycle time, Counters& counters) {
  const DramRequest request{line, is_write, time, bus_.backlog(present), buffered_, write_batch_};
  const auto [writes, idle_cycles] = policy_.ask(&counters.declared, &DramPolicy::schedule, request);
  if (writes < 0 || writes > buffered_ || buffered_ - writes == write_batch_)
    policy_.refuse(fmt::format("made {} writes, with {} in a buffer of {}", writes, buffered_, write_batch_));
  if (idle_cycles < 0 || idle_cycles > hold_limit_)
    policy_.refuse(fmt::format("held the bus for {} cycles; policy.hold_limit is {}", idle_cycles, hold_limit_));
  bus_.reserve(present, present, ServiceTime(1), static_cast<int>(idle_cycles));
  if (writes != 0) make_writes(writes, present);
}

}  // namespace gcnsim::sim
