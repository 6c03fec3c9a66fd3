#pragma once

#include "isa/instruction/instruction.h"

namespace gcnsim::isa::valu {

// Part of a register, in bits.
struct Field {
  int shift;
  int width;
};

constexpr Field field_of(SdwaSelect select) {
  const auto number = static_cast<int>(select);
  if (select <= SdwaSelect::kByte3) return {8 * number, 8};
  if (select <= SdwaSelect::kWord1) return {16 * (number & 1), 16};
  return {0, 32};
}

}  // namespace gcnsim::isa::valu
