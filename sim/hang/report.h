#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/hang/spin.h"

namespace gcnsim::sim {

// A resident wave, with what it is known to wait for.
struct Standing {
  ResidentWave wave;
  std::optional<Wait> wait;
  int arrived = 0;  // of its group's waves, at a barrier
  int expected = 0;

  const isa::Instruction* instruction() const { return wait ? wait->instruction : wave.stands_at; }
};

// The verdict, then where the waves stand, with those at one place together, and what the user might do.
Fault hang_fault(const Job& job, std::string_view verdict, const Residents& residents,
                 std::span<const Standing> standings);

}  // namespace gcnsim::sim
