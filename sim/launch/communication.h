#pragma once

#include "sim/launch/launch.h"

namespace gcnsim::sim {

// Whether groups may depend on each other through an instruction, which rules out sampling.
bool communicates(const isa::Instruction& instruction);

// The first such instruction of a kernel, or null.
const isa::Instruction* find_communication(const Launch& launch);

}  // namespace gcnsim::sim
