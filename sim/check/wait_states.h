#pragma once

#include <array>
#include <cstdint>

#include "isa/analysis/register_use.h"
#include "isa/instruction/opcode.h"
#include "sim/check/findings.h"

namespace gcnsim::sim {

// Bit masks of the hazard rules in which an instruction can be the first, or the second, of the pair.
struct HazardRoles {
  explicit HazardRoles(const isa::Instruction& instruction);

  std::uint32_t first = 0;
  std::uint32_t second = 0;
};

// Finds missing wait states in one wave. The hardware does not interlock some dependencies, so code must cover them
// with s_nop or with independent instructions.
class WaitStates {
 public:
  explicit WaitStates(Findings& findings) : findings_(findings) {}

  void clear() { recent_ = {}; }
  // Call for each instruction that the wave executes.
  void check(const WaveContext& wave, const isa::Instruction& instruction, HazardRoles roles);

 private:
  static constexpr std::size_t kMostSlots = 5;

  struct Issued {
    const isa::Instruction* instruction = nullptr;
    std::uint32_t first_in = 0;  // its HazardRoles::first
  };

  void check_pair(const WaveContext& wave, const isa::Instruction& first, const isa::Instruction& second,
                  std::uint32_t rules, int slots_between);

  Findings& findings_;
  std::array<Issued, kMostSlots> recent_;  // one for each issue slot, the latest first
};

}  // namespace gcnsim::sim
