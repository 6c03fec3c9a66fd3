#include "isa/execution/vector/indexing.h"

#include "isa/execution/register_limits.h"

namespace gcnsim::isa {
namespace {

// Adds `offset` to a VGPR operand's number. Returns false if it then lies outside the wave's registers.
bool shift_vgpr(Operand& operand, std::uint32_t offset, const Wave& wave, const Instruction& instruction) {
  if (operand.kind != OperandKind::kVector || offset == 0) return true;
  const bool inside = admits_index(wave, instruction, operand, offset);
  operand.code = inside ? static_cast<std::uint16_t>(operand.code + offset) : 0;
  return inside;
}

// s_set_gpr_idx_on keeps the index in M0[7:0], and in M0[15:12] the operands that it applies to.
valu::VgprOffsets offsets_in_m0(std::uint32_t m0, const Opcode& opcode) {
  const auto offset = [=](int operand) { return (m0 >> (12 + operand) & 1) != 0 ? m0 & 0xff : 0; };
  return {.src = {offset(0), offset(1), offset(opcode.has(Trait::kAccumulates) ? 3 : 2)}, .dst = offset(3)};
}

}  // namespace

void valu::run_with_offsets(Wave& wave, const Instruction& instruction, const VgprOffsets& offsets, Handler handler) {
  Instruction shifted = instruction;
  for (std::size_t i = 0; i < offsets.src.size(); ++i) shift_vgpr(shifted.src[i], offsets.src[i], wave, instruction);
  if (shift_vgpr(shifted.dst, offsets.dst, wave, instruction)) handler(wave, shifted);
}

void step_indirectly(Wave& wave, const Instruction& instruction) {
  if (wave.mode.skips_vector() && instruction.vgprs_needed != 0) return;
  require_named_registers(wave, instruction);
  const bool is_vector_alu = instruction.cost <= Cost::kSwap;
  if (is_vector_alu && wave.mode.indexes_vgprs()) {
    valu::run_with_offsets(wave, instruction, offsets_in_m0(wave.sgpr[kM0], *instruction.opcode), instruction.run);
  } else {
    instruction.run(wave, instruction);
  }
}

}  // namespace gcnsim::isa
