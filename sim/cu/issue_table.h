#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "isa/instruction/program.h"
#include "sim/launch/statistics.h"
#include "sim/policies/unit.h"

namespace gcnsim::sim {

// What the issue stage needs of one instruction on one device. A seventh the size of the instruction, so
// that a kernel's steps stay in the host's first-level cache.
struct Step {
  std::uint32_t last_byte;     // the offset of its last byte in the program
  std::uint16_t cycles : 11;   // how long it holds its wave, rounded up to whole turns
  std::uint16_t rounding : 3;  // the part of `cycles` that the rounding added
  bool flat : 1;               // counts in both vmcnt and lgkmcnt
  bool spills_to_agpr : 1;     // or reloads from one
  Unit unit;
  isa::Cost cost;
  std::uint8_t vgpr_reads;
  std::uint8_t vgpr_writes;
};

// On hardware, every operand goes to the register file.
inline void count_register_traffic(const Step& step, Counters& counters) {
  counters.vgpr_file_reads += step.vgpr_reads;
  counters.vgpr_file_writes += step.vgpr_writes;
}

// A step for each of the program's instructions, in the same order.
std::vector<Step> make_issue_table(const Device& device, const isa::Program& program);

// Keeps the tables of one device, so that a launch does not pay for the size of its program.
class IssueTables {
 public:
  // Valid for as long as the program is.
  std::span<const Step> of(const Device& device, const std::shared_ptr<const isa::Program>& program);

 private:
  std::map<std::weak_ptr<const isa::Program>, std::vector<Step>, std::owner_less<>> tables_;
};

}  // namespace gcnsim::sim
