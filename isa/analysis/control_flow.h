#pragma once

#include <cstddef>
#include <vector>

#include "isa/program.h"

namespace gcnsim::isa {

// What a kernel can execute, as a graph. A function has its own nodes for each call, so that what holds
// around one call never leaks into another.
struct ControlFlow {
  struct Edge {
    std::size_t to;
    bool no_lanes = false;  // taken only when EXEC is zero
  };
  struct Node {
    const Instruction* instruction;
    int index_mode = 0;  // the mask of the s_set_gpr_idx_on in force
    std::vector<Edge> edges;
  };

  std::vector<Node> nodes;  // the entry first
  // False if a jump or a call has an unknown target, or recurses. Such a call is passed over.
  bool complete = true;
  bool recurses = false;
};

ControlFlow trace_control_flow(const Program& program, const Instruction& entry);

// The instructions at which each pass of a loop begins, some perhaps twice.
std::vector<const Instruction*> loop_heads(const ControlFlow& flow);

// Every instruction that a kernel could execute, some perhaps twice. All the program's if the flow is not complete.
std::vector<const Instruction*> reachable_instructions(const Program& program, const Instruction& entry);

}  // namespace gcnsim::isa
