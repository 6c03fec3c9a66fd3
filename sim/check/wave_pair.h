#pragma once

#include <cstdint>

#include "sim/launch/wave_setup.h"

namespace gcnsim::sim {

// Calls `visit(one, dword)` for each register of an operand.
template <typename Visit>
void for_each_register(const isa::Operand& operand, Visit visit) {
  if (operand.kind != isa::OperandKind::kVector && operand.kind != isa::OperandKind::kScalar) return;
  for (int dword = 0; dword < operand.dwords; ++dword)
    visit(isa::Operand{static_cast<std::uint16_t>(operand.code + dword), operand.kind, 1}, dword);
}

// A wave and its shadow, which differ only in their uninitialised values.
struct WavePair {
  WaveContext* context = nullptr;
  WaveContext shadow_context;
  const isa::Instruction* instruction = nullptr;  // the one that both are executing

  isa::Wave& real() const { return context->wave; }
  isa::Wave& shadow() { return shadow_context.wave; }
  const isa::Wave& shadow() const { return shadow_context.wave; }

  // The lanes in which any of a register's `bits` differ. A scalar register counts for every lane.
  isa::LaneMask differing_lanes(const isa::Operand& one, std::uint32_t bits = ~0U) const {
    if (one.kind == isa::OperandKind::kScalar)
      return ((real().sgpr[one.code] ^ shadow().sgpr[one.code]) & bits) != 0 ? isa::kAllLanes : 0;
    const isa::VectorRegister& first = real().vgpr[one.code];
    const isa::VectorRegister& second = shadow().vgpr[one.code];
    if (first == second) return 0;
    isa::LaneMask lanes = 0;
    for (int lane = 0; lane < isa::kLanes; ++lane)
      lanes |= isa::LaneMask{((first[lane] ^ second[lane]) & bits) != 0} << lane;
    return lanes;
  }
};

}  // namespace gcnsim::sim
