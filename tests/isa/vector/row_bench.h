#pragma once

// Runs any vector row on seeded operands. The destination is v0, and the sources are v4, v8 and v12.

#include <map>
#include <random>
#include <string>
#include <vector>

#include "tests/isa/vector/reference.h"
#include "tests/support/wave_bench.h"

namespace gcnsim::test {

// One target of each generation, and each kind of gfx9.
inline constexpr std::array kVectorTargets{"gfx600", "gfx701", "gfx803", "gfx900",
                                           "gfx906", "gfx908", "gfx90a", "gfx942"};

// Without the rows that name AGPRs, which have tests of their own.
std::vector<const isa::Opcode*> vector_rows(const isa::Target& target);

// The operands of a row's plainest spelling: the destinations, then the sources that are written out.
std::vector<std::string> plain_operands(const isa::Opcode& row);
std::string plain_text(const isa::Opcode& row, const isa::Target& target);

// The bytes of those of `lines` that the assembler accepts.
std::vector<std::byte> assemble_accepted(const isa::Target& target, const std::vector<std::string>& lines);

// A seeded stream of operands, rich in each type's edge cases.
class OperandSource {
 public:
  std::uint64_t bits() { return random_(); }
  std::uint64_t value(isa::Type type);
  // Fills the row's sources, its destination, VCC and s4 to s5. One lane in eight repeats a source.
  void fill(WaveBench& bench, const isa::Opcode& row);

 private:
  std::uint64_t float_bits(int width, int fraction_bits);
  std::uint64_t integer_bits(int width);
  const std::array<isa::VectorRegister, 2>& lanes_of(isa::Type type);

  std::mt19937_64 random_{1};
  std::map<isa::Type, std::vector<std::array<isa::VectorRegister, 2>>> pools_;
};

// Runs instruction `index`, and describes the first lane that departs from the row's rule. Empty if none does.
// `adjust` may change what the rule sees and says.
using Adjustment = std::function<reference::Expected(const reference::Rule&, reference::Inputs)>;
std::string first_departure(WaveBench& bench, std::size_t index, const Adjustment& adjust = {});

}  // namespace gcnsim::test
