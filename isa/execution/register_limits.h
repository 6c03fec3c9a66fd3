#pragma once

#include <cstdint>

#include "isa/execution/wave.h"

namespace gcnsim::isa {

// Throws a Fault if the instruction names a register beyond the wave's allocation.
void require_named_registers(const Wave& wave, const Instruction& instruction);

// Whether a register operand, with `index` added to its number, is within the wave's allocation. If not, throws a
// Fault, unless the compiler may have made the access speculatively: then the caller does what the hardware does.
bool admits_index(const Wave& wave, const Instruction& instruction, const Operand& base, std::uint32_t index);

}  // namespace gcnsim::isa
