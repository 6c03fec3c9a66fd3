#pragma once

#include <cstdint>
#include <span>

#include "isa/error.h"
#include "isa/execution/wave.h"
#include "isa/memory/transfer/swizzle.h"

namespace gcnsim::isa {

// The registers of a scalar operand that may be wider than a pair.
inline std::span<std::uint32_t> scalar_registers(Wave& wave, const Operand& operand) {
  if (operand.kind != OperandKind::kScalar || operand.code + operand.dwords > kScalarRegisters) [[unlikely]] {
    throw Fault("an operand lies outside the scalar registers");
  }
  return std::span(wave.sgpr).subspan(operand.code, operand.dwords);
}

// The four SGPRs that describe a buffer, which AMD's manuals call a V#.
class BufferResource {
 public:
  BufferResource(Wave& wave, const Instruction& instruction)
      : words_(scalar_registers(wave, instruction.src[kBase]).data()), generation_(instruction.generation) {}

  Address base() const { return Address{field(1, 0, 16)} << 32 | words_[0]; }
  std::uint32_t stride() const { return field(1, 16, 14); }
  bool swizzled() const { return field(1, 31, 1) != 0; }
  std::uint32_t records() const { return words_[2]; }
  std::uint32_t component_select(int component) const { return field(3, 3 * component, 3); }
  std::uint32_t number_format() const { return field(3, 12, 3); }
  std::uint32_t data_format() const { return field(3, 15, 4); }
  bool adds_lane() const { return field(3, 23, 1) != 0; }
  // gfx9 dropped the field for the element's size.
  Swizzle swizzle() const {
    return {.element_bytes = generation_ == Generation::kGfx9 ? 4 : 2U << field(3, 19, 2),
            .records = 8U << field(3, 21, 2)};
  }

 private:
  std::uint32_t field(int word, int first, int bits) const { return words_[word] >> first & ((1U << bits) - 1); }

  const std::uint32_t* words_;
  Generation generation_;
};

}  // namespace gcnsim::isa
