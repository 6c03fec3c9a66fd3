// A vector write changes only the active lanes, so it ends the life of a VGPR's old value only for them. The
// analysis therefore keeps, for each lane mask, the VGPRs that its lanes still need. EXEC is one such mask; the
// others wait in SGPR pairs for the end of a branch or loop. Going backwards, a mask's needs pass to the
// masks from which it was made.

#include "isa/analysis/liveness.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "isa/analysis/control_flow.h"
#include "isa/error.h"

namespace gcnsim::isa {
namespace {

struct Needs {
  std::map<int, VgprSet> by_mask;  // by the code of the mask's first SGPR; no set is empty
  SgprSet sgprs;

  bool operator==(const Needs&) const = default;

  void add(int mask, const VgprSet& vgprs) {
    if (vgprs.any()) by_mask[mask] |= vgprs;
  }
  RegisterSet registers() const {
    RegisterSet all{.sgprs = sgprs};
    for (const auto& [mask, vgprs] : by_mask) all.vgprs |= vgprs;
    return all;
  }
};

// The masks whose lanes `instruction` may put into the mask at `written`.
std::vector<int> lane_origins(const Instruction& instruction, int written) {
  const Opcode& row = *instruction.opcode;
  const bool updates_exec = row.has(Trait::kWritesExec);
  const bool scalar_alu = instruction.encoding() == Encoding::kSop1 || instruction.encoding() == Encoding::kSop2;
  // Compares and the saved copy of EXEC hold active lanes. So, for want of better, does a reloaded mask.
  if (!scalar_alu || (updates_exec && written != kExec)) return {kExec};

  std::vector<int> origins;
  for (const Operand& source : instruction.src) {
    if (source.kind == OperandKind::kScalar && source.dwords == 2) origins.push_back(source.code);
  }
  const auto is_zero = [](const Operand& source) { return source.kind == OperandKind::kConstant && source.value == 0; };
  const bool clears = is_zero(instruction.src[0]) && !instruction.src[1].present();
  if (updates_exec || (origins.empty() && !clears)) origins.push_back(kExec);
  if (!row.has(Trait::kNarrowsMask) || origins.empty()) return origins;
  return {std::ranges::count(origins, kExec) != 0 ? kExec : origins.front()};
}

Needs needs_before(const Instruction& instruction, const RegisterUse& use, const Needs& after) {
  Needs before{.sgprs = (after.sgprs & ~use.writes.sgprs) | use.reads.sgprs};
  for (const auto& [mask, vgprs] : after.by_mask) {
    const VgprSet kept = mask == kExec ? vgprs & ~use.writes.vgprs : vgprs;
    if (!use.writes.sgprs.test(mask)) {
      before.add(mask, kept);
      continue;
    }
    for (const int origin : lane_origins(instruction, mask)) before.add(origin, kept);
  }
  before.add(kExec, use.reads.vgprs);
  return before;
}

Needs needs_after(const ControlFlow::Node& node, const std::vector<Needs>& before) {
  Needs after;
  for (const ControlFlow::Edge& edge : node.edges) {
    after.sgprs |= before[edge.to].sgprs;
    for (const auto& [mask, vgprs] : before[edge.to].by_mask) {
      if (mask != kExec || !edge.no_lanes) after.add(mask, vgprs);
    }
  }
  return after;
}

// What each node reads and writes. An indexed array has only registers that the kernel writes.
std::vector<RegisterUse> uses_of(const ControlFlow& flow) {
  RegisterSet written;
  std::vector<RegisterUse> uses;
  for (const ControlFlow::Node& node : flow.nodes) {
    uses.push_back(register_use(*node.instruction, node.index_mode));
    written |= uses.back().writes;
  }
  for (RegisterUse& use : uses) {
    use.reads.vgprs |= use.may_read.vgprs & written.vgprs;
    use.reads.sgprs |= use.may_read.sgprs & written.sgprs;
  }
  return uses;
}

// The needs before each node.
std::vector<Needs> solve(const ControlFlow& flow, const std::vector<RegisterUse>& uses) {
  std::vector<std::vector<std::size_t>> predecessors(flow.nodes.size());
  std::set<std::size_t, std::greater<>> pending;
  for (std::size_t node = 0; node < flow.nodes.size(); ++node) {
    for (const ControlFlow::Edge& edge : flow.nodes[node].edges) predecessors[edge.to].push_back(node);
    pending.insert(node);
  }
  std::vector<Needs> before(flow.nodes.size());
  while (!pending.empty()) {
    const std::size_t node = pending.extract(pending.begin()).value();
    Needs needs = needs_before(*flow.nodes[node].instruction, uses[node], needs_after(flow.nodes[node], before));
    if (needs == before[node]) continue;
    before[node] = std::move(needs);
    pending.insert(predecessors[node].begin(), predecessors[node].end());
  }
  return before;
}

LivePoint live_point(const Instruction& instruction, const RegisterSet& before, const RegisterSet& after,
                     const RegisterSet& writes) {
  const SgprSet general = SgprSet().set() >> (kScalarRegisters - general_sgprs(instruction.generation));
  const auto larger = [](const auto& a, const auto& b) { return static_cast<int>(std::max(a.count(), b.count())); };
  return {.instruction = &instruction,
          .before = before,
          .vgprs = larger(before.vgprs, after.vgprs | writes.vgprs),
          .sgprs = larger(before.sgprs & general, (after.sgprs | writes.sgprs) & general)};
}

}  // namespace

const LivePoint* Liveness::at(const Instruction& instruction) const {
  const auto found = std::ranges::lower_bound(points, &instruction, {}, &LivePoint::instruction);
  return found != points.end() && found->instruction == &instruction ? &*found : nullptr;
}

Liveness analyse_liveness(const Program& program, std::uint32_t entry) {
  const Instruction* first = program.at(entry);
  if (first == nullptr) throw InputError(fmt::format("no instruction starts at the kernel's entry, {:#x}", entry));
  const ControlFlow flow = trace_control_flow(program, *first);
  const std::vector<RegisterUse> uses = uses_of(flow);
  const std::vector<Needs> before = solve(flow, uses);

  std::map<const Instruction*, LivePoint> over_all_calls;
  for (std::size_t i = 0; i < flow.nodes.size(); ++i) {
    const ControlFlow::Node& node = flow.nodes[i];
    const LivePoint point =
        live_point(*node.instruction, before[i].registers(), needs_after(node, before).registers(), uses[i].writes);
    LivePoint& kept = over_all_calls.try_emplace(node.instruction, point).first->second;
    kept.before |= point.before;
    kept.vgprs = std::max(kept.vgprs, point.vgprs);
    kept.sgprs = std::max(kept.sgprs, point.sgprs);
  }

  Liveness liveness{.complete = flow.complete};
  for (const auto& [instruction, point] : over_all_calls) liveness.points.push_back(point);
  const auto peak = [&points = liveness.points](int LivePoint::* count) {
    return static_cast<std::size_t>(std::ranges::max_element(points, {}, count) - points.begin());
  };
  liveness.vgpr_peak = peak(&LivePoint::vgprs);
  liveness.sgpr_peak = peak(&LivePoint::sgprs);
  return liveness;
}

}  // namespace gcnsim::isa
