#include "sim/cu/register_facts.h"

#include <algorithm>
#include <limits>
#include <map>
#include <ranges>
#include <utility>

#include "isa/analysis/control_flow.h"
#include "isa/analysis/liveness.h"

namespace gcnsim::sim {
namespace {

std::vector<Register> listed_registers(const isa::VgprSet& set) {
  std::vector<Register> registers;
  for (Register number = 0; number < isa::kVectorRegisters; ++number)
    if (set[number]) registers.push_back(number);
  return registers;
}

RegisterFacts::Facts facts_of(const isa::Instruction& instruction, const isa::VgprSet& live_after, int live,
                              int needed) {
  const isa::RegisterUse use = isa::register_use(instruction);
  return {listed_registers(use.reads.vgprs), listed_registers(use.writes.vgprs),
          listed_registers(use.reads.vgprs & (~live_after | use.writes.vgprs)), live, needed};
}

}  // namespace

const RegisterFacts::Facts& RegisterFacts::of(const isa::Instruction& instruction) {
  constexpr int kAll = std::numeric_limits<int>::max();
  if (!std::exchange(is_analysed_, true)) analyse();
  if (const auto known = facts_.find(&instruction); known != facts_.end()) return known->second;
  return facts_[&instruction] = facts_of(instruction, isa::VgprSet().set(), kAll, kAll);
}

void RegisterFacts::analyse() {
  const isa::Program& program = *launch_.program;
  const isa::Liveness liveness = isa::analyse_liveness(program, launch_.entry_offset);
  if (!liveness.complete) return;
  const isa::ControlFlow flow = isa::trace_control_flow(program, *program.at(launch_.entry_offset));

  struct Ahead {
    int live = 0;
    int needed = 0;
    isa::VgprSet live_after;
  };
  std::map<const isa::Instruction*, Ahead> ahead;
  for (const isa::LivePoint& point : liveness.points) {
    const int live = combined_vgprs(program.target().registers.agprs, point.vgprs, point.agprs);
    ahead[point.instruction] = {live, live, {}};
  }
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (const isa::ControlFlow::Node& node : std::views::reverse(flow.nodes)) {
      Ahead& here = ahead[node.instruction];
      for (const isa::ControlFlow::Edge& edge : node.edges) {
        const isa::Instruction* next = flow.nodes[edge.to].instruction;
        here.live_after |= liveness.at(*next)->before.vgprs;
        has_changed |= ahead[next].needed > here.needed;
        here.needed = std::max(here.needed, ahead[next].needed);
      }
    }
  }
  for (const auto& [instruction, known] : ahead)
    if (instruction->opcode != nullptr)
      facts_[instruction] = facts_of(*instruction, known.live_after, known.live, known.needed);
}

}  // namespace gcnsim::sim
