#pragma once

#include <cstdint>

#include "isa/execution/wave.h"

namespace gcnsim::isa {

std::uint64_t read_special(const Wave& wave, const Operand& operand);
// The bits of a constant, when it is used as a 64-bit operand of `type`.
std::uint64_t wide_constant(const Operand& operand, Type type);

// Operands that are the same in every lane. An absent one reads as 0.
inline std::uint32_t read_scalar(const Wave& wave, const Operand& operand) {
  if (operand.kind == OperandKind::kSpecial) [[unlikely]]
    return static_cast<std::uint32_t>(read_special(wave, operand));
  return operand.kind == OperandKind::kScalar ? wave.sgpr[operand.code] : operand.value;
}

inline std::uint64_t read_scalar64(const Wave& wave, const Operand& operand, Type type = Type::kU64) {
  if (operand.kind == OperandKind::kScalar) return wave.pair(operand.code);
  return operand.kind == OperandKind::kSpecial ? read_special(wave, operand) : wide_constant(operand, type);
}

}  // namespace gcnsim::isa
