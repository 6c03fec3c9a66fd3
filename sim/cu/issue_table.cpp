#include "sim/cu/issue_table.h"

#include <algorithm>

#include "isa/analysis/agpr_spills.h"
#include "isa/analysis/register_use.h"
#include "isa/lanes.h"
#include "sim/arithmetic.h"

namespace gcnsim::sim {
namespace {

struct Issue {
  Unit unit;
  int cycles;
};

// Cycles on the LDS port. The address and the data share its inbound bus; the result uses the outbound bus.
int lds_port_cycles(const Device& device, const isa::Instruction& instruction) {
  const int inbound = 1 + instruction.src[isa::kData].dwords + instruction.src[isa::kSecondData].dwords;
  const int dwords = std::max<int>(inbound, instruction.dst.dwords == 3 ? 4 : instruction.dst.dwords);
  return dwords * isa::kLanes * 4 / device.lds_port_bytes;
}

Issue issue_of(const Device& device, const isa::Instruction& instruction) {
  using enum isa::Cost;
  const int turn = device.cu_simds;
  switch (instruction.cost) {
    case kFullRate:
    case kPacked32:
    case kAgprMove:
      return {Unit::kValu, device.valu_full_rate};
    case kFma32:
      return {Unit::kValu, device.valu_fma32};
    case kTranscendental:
      return {Unit::kValu, device.valu_transcendental};
    case kMultiply32:
      return {Unit::kValu, device.valu_multiply32};
    case kConvert32:
      return {Unit::kValu, device.valu_convert32};
    case kQuarterRate:
      return {Unit::kValu, device.valu_quarter_rate};
    case kAdd64:
      return {Unit::kValu, device.valu_add64};
    case kMultiply64:
      return {Unit::kValu,
              std::max(device.valu_multiply64, is_transcendental(instruction) ? device.valu_transcendental64 : 0)};
    case kConvert64:
      return {Unit::kValu, device.valu_convert64};
    case kShift64:
      return {Unit::kValu, device.valu_shift64};
    case kMatrix:
      return {Unit::kValu,
              instruction.opcode->matrix.sparse ? device.matrix_sparse_issue_cycles : device.matrix_issue_cycles};
    case kSwap:
      return {Unit::kValu, device.valu_swap};
    case kScalarSlow:
      return {Unit::kScalar, device.salu_slow_cycles};
    case kBranch:
      return {Unit::kBranch, device.salu_cycles};
    case kScalar:
    case kScalarCache:
    case kClock:
    case kRefused:
      return {Unit::kScalar, device.salu_cycles};
    case kScalarLoad:
    case kScalarStore:
    case kScalarAtomic: {
      // The port serves each SIMD in its own turn.
      const int bytes = 4 * std::max(instruction.dst.dwords, instruction.src[isa::kData].dwords);
      return {Unit::kScalar, turn * divide_up(bytes, device.scalar_cache_bytes_per_cycle)};
    }
    case kVectorLoad:
      return {Unit::kVectorMemory, instruction.dst.dwords > 1 ? device.vmem_wide_issue : device.vmem_load_issue};
    case kVectorStore:
    case kVectorAtomic:
      return {Unit::kVectorMemory, device.vmem_wide_issue};
    case kVectorCache:
      return {Unit::kVectorMemory, turn};
    case kLdsRead:
    case kLdsWrite:
    case kLdsAtomic:
    case kLdsCrossbar:
      return {Unit::kLds, lds_port_cycles(device, instruction)};
    case kBarrier:
    case kGlobalSync:
    case kEnd:
      return {Unit::kSync, turn};
    case kNop:
    case kHint:
    case kWait:
    case kSleep:
    case kPriority:
      break;
  }
  return {Unit::kBuffer, turn};
}

// Applies the device's Ideals. A free instruction retires in its wave's buffer, as s_waitcnt does.
Issue ideal_issue_of(const Device& device, const isa::Instruction& instruction, bool spills_to_agpr) {
  const Issue issue = issue_of(device, instruction);
  const Ideals& ideals = device.ideals;
  bool is_free = ideals.free_scalar_alu && isa::is_alu(instruction.cost);
  if (issue.unit == Unit::kValu) is_free = ideals.free_vector_alu || (ideals.free_agpr_spills && spills_to_agpr);
  if (instruction.cost == isa::Cost::kMatrix) is_free = ideals.free_matrix_unit;
  return is_free ? Issue{Unit::kBuffer, 0} : issue;
}

}  // namespace

std::vector<Step> make_issue_table(const Device& device, const isa::Program& program) {
  std::vector<Step> steps;
  steps.reserve(program.instructions().size());
  const std::vector<bool> agpr_spills = isa::find_agpr_spills(program);
  for (const isa::Instruction& instruction : program.instructions()) {
    const bool spills_to_agpr = agpr_spills[steps.size()];
    const auto [unit, cycles] = ideal_issue_of(device, instruction, spills_to_agpr);
    const isa::RegisterUse use = instruction.opcode != nullptr ? isa::register_use(instruction) : isa::RegisterUse{};
    steps.push_back({.last_byte = instruction.offset + instruction.size - 1,
                     .cycles = static_cast<std::uint16_t>(round_up(cycles, device.cu_simds)),
                     .rounding = static_cast<std::uint16_t>(round_up(cycles, device.cu_simds) - cycles),
                     .flat = unit == Unit::kVectorMemory && instruction.encoding() == isa::Encoding::kFlat,
                     .spills_to_agpr = spills_to_agpr,
                     .unit = unit,
                     .cost = instruction.cost,
                     .vgpr_reads = static_cast<std::uint8_t>(use.reads.vgprs.count()),
                     .vgpr_writes = static_cast<std::uint8_t>(use.writes.vgprs.count())});
  }
  return steps;
}

std::span<const Step> IssueTables::of(const Device& device, const std::shared_ptr<const isa::Program>& program) {
  if (const auto known = tables_.find(program); known != tables_.end()) return known->second;
  std::erase_if(tables_, [](const auto& table) { return table.first.expired(); });
  return tables_[program] = make_issue_table(device, *program);
}

}  // namespace gcnsim::sim
