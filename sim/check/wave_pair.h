#pragma once

#include <cstdint>

#include "sim/dispatch/wave_setup.h"

namespace gcnsim::sim {

// Calls `visit(one, dword)` for each register of an operand.
template <typename Visit>
void for_each_register(const isa::Operand& operand, Visit visit) {
  if (operand.kind != isa::OperandKind::kVector && operand.kind != isa::OperandKind::kScalar) return;
  for (int dword = 0; dword < operand.dwords; ++dword)
    visit(isa::Operand{static_cast<std::uint16_t>(operand.code + dword), operand.kind, 1}, dword);
}

// A wave, and a twin of it that differs only in what neither has written.
struct WavePair {
  WaveContext* context = nullptr;
  WaveContext twin_context;
  const isa::Instruction* instruction = nullptr;  // that both are executing

  isa::Wave& real() const { return context->wave; }
  isa::Wave& twin() { return twin_context.wave; }
  const isa::Wave& twin() const { return twin_context.wave; }

  // Where some of a register's `bits` differ. A scalar register counts for every lane.
  isa::LaneMask differing_lanes(const isa::Operand& one, std::uint32_t bits = ~0U) const {
    if (one.kind == isa::OperandKind::kScalar)
      return ((real().sgpr[one.code] ^ twin().sgpr[one.code]) & bits) != 0 ? isa::kAllLanes : 0;
    const isa::VectorRegister& first = real().vgpr[one.code];
    const isa::VectorRegister& second = twin().vgpr[one.code];
    if (first == second) return 0;
    isa::LaneMask lanes = 0;
    for (int lane = 0; lane < isa::kLanes; ++lane)
      lanes |= isa::LaneMask{((first[lane] ^ second[lane]) & bits) != 0} << lane;
    return lanes;
  }
};

}  // namespace gcnsim::sim
