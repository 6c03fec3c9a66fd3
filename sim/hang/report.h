#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/hang/spin.h"

namespace gcnsim::sim {

// A resident wave, and what it waits for if that is known.
struct WaveStatus {
  ResidentWave wave;
  std::optional<Wait> wait;
  int arrived = 0;  // how many of its group's `expected` waves are at a barrier
  int expected = 0;

  const isa::Instruction* instruction() const { return wait ? wait->instruction : wave.stands_at; }
};

// Builds a hang's message: the verdict, where the waves are (grouped by instruction), and what the user might do.
Fault hang_fault(const Job& job, std::string_view verdict, const Residents& residents,
                 std::span<const WaveStatus> statuses);

}  // namespace gcnsim::sim
