#pragma once

// Liveness by lane mask. A vector write changes only the active lanes, so it kills a VGPR's old value only for them.
// This backward analysis therefore keeps, for each lane mask, the VGPRs that its lanes still need. EXEC is one such
// mask; the others are saved in SGPR pairs until the end of a branch or loop. Going backwards, a mask's needs pass to
// the masks from which it was computed.

#include <functional>
#include <map>
#include <vector>

#include "isa/analysis/control_flow.h"
#include "isa/analysis/register_use.h"

namespace gcnsim::isa {

// The registers whose values may still be read.
struct Needs {
  // A pseudo-mask of all lanes. No register holds it, and no write kills its needs.
  static constexpr int kEveryLane = -1;

  std::map<int, VgprSet> by_mask;  // by the code of the mask's first SGPR; no set is empty
  SgprSet sgprs;
  bool scc = false;

  bool operator==(const Needs&) const = default;

  void add(int mask, const VgprSet& vgprs) {
    if (vgprs.any()) by_mask[mask] |= vgprs;
  }
  RegisterSet registers() const;

  // The needs just before an instruction, given these after it, and leaving out its own reads. A mask whose origin
  // cannot be traced, such as a reloaded one, is assumed to be a subset of `unknown_mask`.
  Needs above(const Instruction& instruction, const RegisterSet& writes, int unknown_mask) const;
};

Needs needs_after(const ControlFlow::Node& node, const std::vector<Needs>& before);

// Solves for the needs before each node. `rule` computes them for one node from the needs after it.
std::vector<Needs> solve_needs(const ControlFlow& flow, const std::function<Needs(std::size_t, const Needs&)>& rule);

}  // namespace gcnsim::isa
