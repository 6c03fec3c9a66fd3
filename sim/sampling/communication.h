#pragma once

#include "sim/launch.h"

namespace gcnsim::sim {

// An instruction through which the kernel's groups may depend on each other, so that some cannot stand for
// the rest. Null if there is none.
const isa::Instruction* find_communication(const Launch& launch);

}  // namespace gcnsim::sim
