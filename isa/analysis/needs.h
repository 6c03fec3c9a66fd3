#pragma once

// A vector write changes only the active lanes, so it ends the life of a VGPR's old value only for them. A backward
// analysis therefore keeps, for each lane mask, the VGPRs that its lanes still need. EXEC is one such mask; the
// others wait in SGPR pairs for the end of a branch or loop. Going backwards, a mask's needs pass to the
// masks from which it was made.

#include <functional>
#include <map>
#include <vector>

#include "isa/analysis/control_flow.h"
#include "isa/analysis/register_use.h"

namespace gcnsim::isa {

// The registers whose values may still be read.
struct Needs {
  // A mask of all lanes, which no register holds, and whose needs no write ends.
  static constexpr int kEveryLane = -1;

  std::map<int, VgprSet> by_mask;  // by the code of the mask's first SGPR; no set is empty
  SgprSet sgprs;
  bool scc = false;

  bool operator==(const Needs&) const = default;

  void add(int mask, const VgprSet& vgprs) {
    if (vgprs.any()) by_mask[mask] |= vgprs;
  }
  RegisterSet registers() const;

  // What is left of these above an instruction, without what it reads itself. A mask that comes from somewhere that
  // cannot be followed, such as a spill, is taken to lie within `unknown_mask`.
  Needs above(const Instruction& instruction, const RegisterSet& writes, int unknown_mask) const;
};

Needs needs_after(const ControlFlow::Node& node, const std::vector<Needs>& before);

// The needs before each node, from a rule that gives them for one node from those after it.
std::vector<Needs> solve_needs(const ControlFlow& flow, const std::function<Needs(std::size_t, const Needs&)>& rule);

}  // namespace gcnsim::isa
