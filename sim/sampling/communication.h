#pragma once

#include "sim/launch/launch.h"

namespace gcnsim::sim {

// An instruction through which groups may depend on each other, which rules out sampling. Null if there is none.
const isa::Instruction* find_communication(const Launch& launch);

}  // namespace gcnsim::sim
