#pragma once

#include <cstdint>
#include <vector>

#include "isa/program.h"
#include "sim/cu/unit.h"
#include "sim/device/device.h"

namespace gcnsim::sim {

// What the issue stage needs of one instruction on one device. A tenth the size of the instruction, so
// that a kernel's steps stay in the host's first-level cache.
struct Step {
  std::uint32_t last_byte;     // its offset in the program
  std::uint16_t cycles : 12;   // for which it holds its wave; whole turns
  std::uint16_t rounding : 3;  // the part of those that only fills the last turn
  bool flat : 1;               // counts in both vmcnt and lgkmcnt
  Unit unit;
  isa::Cost cost;
};

// A step for each of the program's instructions, in the same order.
std::vector<Step> make_issue_table(const Device& device, const isa::Program& program);

}  // namespace gcnsim::sim
