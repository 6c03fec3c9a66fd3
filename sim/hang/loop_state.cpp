#include "sim/hang/loop_state.h"

#include <algorithm>

namespace gcnsim::sim {
namespace {

using isa::Trait;

// Whether the step may read or write more than register_use() and its SCC traits show.
bool is_opaque(const PathStep& step) {
  const isa::Instruction& instruction = *step.instruction;
  const isa::Opcode& row = *instruction.opcode;
  const bool has_result = instruction.dst.present() || instruction.sdst.present() || row.has(Trait::kWritesScc);
  const bool forks = instruction.cost == isa::Cost::kBranch && row.has(Trait::kWritesExec);
  return step.mode.indexes_vgprs() || step.mode.skips_vector() || row.has(Trait::kRelativeSource) ||
         row.has(Trait::kRelativeDestination) || row.immediate == isa::Immediate::kHardwareRegister || forks ||
         (isa::is_alu(instruction.cost) && !has_result);
}

}  // namespace

// Walks backwards round the loop until it finds nothing new, since one iteration may compute what controls the next.
LoopState::LoopState(std::span<const PathStep> lap) {
  for (bool grew = true; grew;) {
    LoopState before = *this;
    std::for_each(lap.rbegin(), lap.rend(), [&](const PathStep& step) { before.step_back(step); });
    grew = include(before);
  }
}

void LoopState::step_back(const PathStep& step) {
  const isa::Instruction& instruction = *step.instruction;
  if (is_opaque(step)) {
    registers_.vgprs.set();
    registers_.sgprs.set();
    scc_ = true;
    return;
  }
  const isa::RegisterUse use = isa::register_use(instruction);
  const bool writes_scc = instruction.opcode->has(Trait::kWritesScc);
  const bool steers = !isa::is_alu(instruction.cost) || (writes_scc && scc_) ||
                      (use.writes.sgprs & registers_.sgprs).any() || (use.writes.vgprs & registers_.vgprs).any();
  // A written VGPR stays in the set, because its inactive lanes keep their values.
  registers_.sgprs &= ~use.writes.sgprs;
  scc_ = scc_ && !writes_scc;
  if (steers) {
    registers_ |= use.reads;
    scc_ = scc_ || reads_scc(instruction);
  }
  // Instructions read these without naming them.
  for (const int code : {isa::kM0, isa::kExec, isa::kExec + 1}) registers_.sgprs.set(code);
}

bool LoopState::include(const LoopState& other) {
  const LoopState before = *this;
  registers_ |= other.registers_;
  scc_ = scc_ || other.scc_;
  return scc_ != before.scc_ || registers_.sgprs != before.registers_.sgprs ||
         registers_.vgprs != before.registers_.vgprs;
}

bool LoopState::is_same_in(const isa::Wave& one, const isa::Wave& other) const {
  if (one.mode.bits != other.mode.bits || one.trap_status != other.trap_status || (scc_ && one.scc != other.scc)) {
    return false;
  }
  for (std::size_t code = 0; code < one.sgpr.size(); ++code) {
    if (one.sgpr[code] != other.sgpr[code] && registers_.sgprs[code]) return false;
  }
  for (std::size_t number = 0; number < one.vgpr.size(); ++number) {
    if (registers_.vgprs[number] && one.vgpr[number] != other.vgpr[number]) return false;
  }
  return true;
}

}  // namespace gcnsim::sim
