#pragma once

#include <cstdint>

#include "isa/execution/wave.h"

namespace gcnsim::isa {

// Throws a Fault if the instruction names a register beyond the wave's allocation.
void require_named_registers(const Wave& wave, const Instruction& instruction);

// Whether a register operand, with `index` added to its number, is among the wave's. If it is not, this throws a
// Fault, unless the compiler may have made the access on speculation. Then the hardware's rule is to apply.
bool admits_index(const Wave& wave, const Instruction& instruction, const Operand& base, std::uint32_t index);

}  // namespace gcnsim::isa
