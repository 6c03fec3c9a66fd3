#pragma once

#include <array>
#include <span>

#include "sim/cu/lds_banks.h"
#include "sim/device/line.h"
#include "sim/sampling/load.h"

namespace gcnsim::sim {

// The Load of one line at L2.
double load_of_an_l2_line(const Device& device);

// Estimates the part of an access's Load that does not depend on those before it, from its bank conflicts and its cache
// lines. A ReuseMeter adds the rest.
class AccessMeter {
 public:
  explicit AccessMeter(const Device& device);

  // Adds to `load`. Returns the access's lines outside scratch, which are valid until the next call.
  std::span<const Line> measure(isa::Cost cost, const isa::MemoryAccess& access, Load& load);

 private:
  std::span<const Line> lines_of(const isa::MemoryAccess& access, bool is_atomic);
  double scratch_lines(const isa::MemoryAccess& access);

  LdsBanks banks_;
  int line_bytes_;
  int line_shift_;
  int coalesced_cycles_;  // of the address unit
  int scattered_cycles_;
  double cu_simds_;
  double l2_line_;
  std::array<Line, 2 * isa::kLanes> lines_{};
};

}  // namespace gcnsim::sim
