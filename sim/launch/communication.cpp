#include "sim/launch/communication.h"

#include <algorithm>

#include "isa/analysis/control_flow.h"

namespace gcnsim::sim {

bool communicates(const isa::Instruction& instruction) {
  using enum isa::Cost;
  const isa::Cost cost = instruction.cost;
  const bool reads_memory =
      cost == kVectorLoad || cost == kVectorAtomic || cost == kScalarLoad || cost == kScalarAtomic;
  // On a load, glc asks for what other CUs have written. On an atomic, it asks for the old value.
  return (reads_memory && instruction.memory.glc) || instruction.memory.gds;
}

const isa::Instruction* find_communication(const Launch& launch) {
  const isa::Program& program = *launch.program;
  const auto reachable = isa::reachable_instructions(program, *program.at(launch.entry_offset));
  const auto found = std::ranges::find_if(reachable, [](const isa::Instruction* one) { return communicates(*one); });
  return found == reachable.end() ? nullptr : *found;
}

}  // namespace gcnsim::sim
