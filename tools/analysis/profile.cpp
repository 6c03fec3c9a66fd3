#include "tools/analysis/profile.h"

#include <algorithm>
#include <numeric>

namespace gcnsim::tools {

sim::Cycle Costs::wave_cycles() const { return std::reduce(stalls.begin(), stalls.end()); }

sim::Cycle Costs::blamed_cycles() const {
  sim::Cycle cycles = caused_wait;
  for (const sim::StallReason& reason : sim::stall_reasons()) {
    if (!is_wait_for_access(reason.stall)) cycles += stall(reason.stall);
  }
  return cycles;
}

std::optional<double> Costs::mean_active_lanes() const {
  if (vector_count == 0) return std::nullopt;
  return static_cast<double>(active_lanes) / static_cast<double>(vector_count);
}

Costs& Costs::operator+=(const Costs& other) {
  count += other.count;
  std::ranges::transform(stalls, other.stalls, stalls.begin(), std::plus{});
  caused_wait += other.caused_wait;
  vector_count += other.vector_count;
  active_lanes += other.active_lanes;
  lds_conflict_cycles += other.lds_conflict_cycles;
  cache_lines += other.cache_lines;
  return *this;
}

Costs Profile::costs_of(Origin origin) const {
  Costs sum;
  for (const ProfiledInstruction& instruction : instructions) {
    if (instruction.origin == origin) sum += instruction.costs;
  }
  return sum;
}

const ProfiledInstruction* Profile::at(std::uint32_t offset) const {
  const auto offset_of = [](const ProfiledInstruction& instruction) { return instruction.code.offset; };
  const auto found = std::ranges::lower_bound(instructions, offset, {}, offset_of);
  return found != instructions.end() && found->code.offset == offset ? &*found : nullptr;
}

}  // namespace gcnsim::tools
