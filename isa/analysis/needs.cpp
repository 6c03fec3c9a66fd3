#include "isa/analysis/needs.h"

#include <algorithm>
#include <optional>
#include <set>

#include "isa/execution/wave.h"

namespace gcnsim::isa {
namespace {

bool is_all_or_no_lanes(const Operand& source) {
  return source.kind == OperandKind::kConstant && source.code != kLiteralCode &&
         (source.value == 0 || source.value == ~0U);
}

// The fewest source masks that cover every lane which a scalar instruction can set in the mask at `written`. They are
// found by running the instruction on test patterns that overlap in every way.
std::optional<std::vector<int>> scalar_lane_origins(const Instruction& instruction, int written) {
  constexpr std::array<LaneMask, 3> kPatterns{0x5a96'c3a5'6c39'aa55, 0x3ca5'69c6'1e87'cc33, 0x0ff0'a55a'd24b'f00f};
  std::vector<int> masks;
  if (instruction.opcode->has(Trait::kWritesExec)) masks.push_back(kExec);
  for (const Operand& source : instruction.src) {
    if (source.kind == OperandKind::kScalar && source.dwords == 2) {
      masks.insert(source.code == kExec ? masks.begin() : masks.end(), source.code);
    } else if (source.present() && !is_all_or_no_lanes(source)) {
      return std::nullopt;
    }
  }
  Wave before;
  for (std::size_t index = 0; index < masks.size(); ++index) before.set_pair(masks[index], kPatterns.at(index));
  LaneMask lanes = 0;
  for (const bool scc : {false, true}) {
    Wave wave = before;
    wave.scc = scc;
    instruction.run(wave, instruction);
    lanes |= wave.pair(written);
  }

  if (lanes == 0) return std::vector<int>{};
  LaneMask elsewhere = lanes;
  for (const int mask : masks) {
    if ((lanes & ~before.pair(mask)) == 0) return std::vector{mask};
    elsewhere &= ~before.pair(mask);
  }
  return elsewhere == 0 ? std::optional(masks) : std::nullopt;
}

// The masks whose lanes `instruction` may put into the mask at `written`. Nothing if that is unknown.
std::optional<std::vector<int>> lane_origins(const Instruction& instruction, int written) {
  const Opcode& row = *instruction.opcode;
  const auto is_whole_of = [&](const Operand& result) {
    return result.kind == OperandKind::kScalar && result.code == written && result.dwords == 2;
  };
  const bool is_exec = written == kExec && row.has(Trait::kWritesExec);
  // Compares and carries set only the bits of active lanes.
  if (is_vector_alu(instruction.encoding()) && (is_exec || is_whole_of(instruction.sdst))) return std::vector{kExec};

  const bool is_scalar = instruction.encoding() == Encoding::kSop1 || instruction.encoding() == Encoding::kSop2;
  const bool has_other_inputs = row.has(Trait::kSavesPc) || row.has(Trait::kReadsDestination) ||
                                row.has(Trait::kRelativeSource) || row.has(Trait::kRelativeDestination);
  if (!is_scalar || !is_alu(instruction.cost) || has_other_inputs || !(is_exec || is_whole_of(instruction.dst)))
    return std::nullopt;
  return scalar_lane_origins(instruction, written);
}

}  // namespace

RegisterSet Needs::registers() const {
  RegisterSet all{.sgprs = sgprs};
  for (const auto& [mask, vgprs] : by_mask) all.vgprs |= vgprs;
  return all;
}

Needs Needs::above(const Instruction& instruction, const RegisterSet& writes, int unknown_mask) const {
  Needs before{.sgprs = sgprs & ~writes.sgprs};
  before.scc = scc && (instruction.opcode == nullptr || !instruction.opcode->has(Trait::kWritesScc));
  for (const auto& [mask, vgprs] : by_mask) {
    const VgprSet kept = mask == kExec ? vgprs & ~writes.vgprs : vgprs;
    if (mask == kEveryLane || !(writes.sgprs.test(mask) || writes.sgprs.test(mask + 1))) {
      before.add(mask, kept);
      continue;
    }
    for (const int origin : lane_origins(instruction, mask).value_or(std::vector{unknown_mask}))
      before.add(origin, kept);
  }
  return before;
}

Needs needs_after(const ControlFlow::Node& node, const std::vector<Needs>& before) {
  Needs after;
  for (const ControlFlow::Edge& edge : node.edges) {
    after.sgprs |= before[edge.to].sgprs;
    after.scc |= before[edge.to].scc;
    for (const auto& [mask, vgprs] : before[edge.to].by_mask) {
      if (mask != kExec || !edge.no_lanes) after.add(mask, vgprs);
    }
  }
  return after;
}

std::vector<Needs> solve_needs(const ControlFlow& flow, const std::function<Needs(std::size_t, const Needs&)>& rule) {
  std::vector<std::vector<std::size_t>> predecessors(flow.nodes.size());
  std::set<std::size_t, std::greater<>> pending;
  for (std::size_t node = 0; node < flow.nodes.size(); ++node) {
    for (const ControlFlow::Edge& edge : flow.nodes[node].edges) predecessors[edge.to].push_back(node);
    pending.insert(node);
  }
  std::vector<Needs> before(flow.nodes.size());
  while (!pending.empty()) {
    const std::size_t node = pending.extract(pending.begin()).value();
    Needs needs = rule(node, needs_after(flow.nodes[node], before));
    if (needs == before[node]) continue;
    before[node] = std::move(needs);
    pending.insert(predecessors[node].begin(), predecessors[node].end());
  }
  return before;
}

}  // namespace gcnsim::isa
