#include "tests/isa/vector/row_bench.h"

#include <fmt/format.h>

#include "isa/table/table.h"
#include "tests/support/assembler.h"

namespace gcnsim::test {
namespace {

using isa::Trait;
using isa::Type;

std::string vgpr_text(int first, Type type) {
  return dwords(type) == 1 ? fmt::format("v{}", first) : fmt::format("v[{}:{}]", first, first + dwords(type) - 1);
}

reference::Value lane_value(const isa::VectorRegister* registers, const isa::Operand& operand, int lane) {
  if (operand.kind != isa::OperandKind::kVector) return {operand.value};
  reference::Value value;
  for (int i = 0; i < operand.dwords; ++i) value.bits |= reference::Bits{registers[operand.code + i][lane]} << 32 * i;
  return value;
}

}  // namespace

std::vector<const isa::Opcode*> vector_rows(const isa::Target& target) {
  std::vector<const isa::Opcode*> rows;
  for (const isa::Opcode& row : isa::opcode_table().rows()) {
    const bool names_agprs = row.cost == isa::Cost::kAgprMove || row.cost == isa::Cost::kMatrix;
    if (row.exists_on(target) && row.cost <= isa::Cost::kSwap && !names_agprs) rows.push_back(&row);
  }
  return rows;
}

std::vector<std::string> plain_operands(const isa::Opcode& row) {
  const isa::Signature& types = row.signature;
  std::vector<std::string> operands;
  if (types.dst != Type::kNone) operands.push_back(row.has(Trait::kScalarDestination) ? "s0" : vgpr_text(0, types.dst));
  if (types.sdst != Type::kNone) operands.emplace_back("vcc");
  for (int i = 0; types.src[i] != Type::kNone; ++i) {
    if ((i == 1 && row.has(Trait::kLiteralSource1)) || (i == 2 && row.has(Trait::kLiteralSource2))) {
      operands.emplace_back(types.src[i] == Type::kF16 ? "0x4123" : "0x41234567");
    } else if (row.has(Trait::kSelectsLane) && (i == 1 || !row.has(Trait::kScalarDestination))) {
      operands.emplace_back(i == 1 ? "m0" : "s4");
    } else {
      operands.push_back(types.src[i] == Type::kMask ? "vcc" : vgpr_text(4 + 4 * i, types.src[i]));
    }
  }
  if (row.has(Trait::kAccumulates)) operands.pop_back();
  return operands;
}

std::string plain_text(const isa::Opcode& row, const isa::Target& target) {
  return fmt::format("{} {}", row.on(target.generation).mnemonic, fmt::join(plain_operands(row), ", "));
}

std::vector<std::byte> assemble_accepted(const isa::Target& target, const std::vector<std::string>& lines) {
  std::vector<std::byte> code;
  for (const Translation& line : assemble_each(target, lines))
    code.insert(code.end(), line.bytes.begin(), line.bytes.end());
  return code;
}

std::uint64_t OperandSource::float_bits(int width, int fraction_bits) {
  const std::uint64_t top = (std::uint64_t{1} << (width - 1 - fraction_bits)) - 1;
  const std::uint64_t bias = top / 2;
  const std::uint64_t ones = (std::uint64_t{1} << fraction_bits) - 1;
  const std::array<std::uint64_t, 10> exponents{
      0, 0, 1, top - 1, top, bias, bias - 2 + bits() % 5, bias - 2 + bits() % 36, bits(), bits()};
  const std::array<std::uint64_t, 8> fractions{0,      0,     1, ones, ones / 2 + 1, bits() << bits() % fraction_bits,
                                               bits(), bits()};
  const std::uint64_t exponent = exponents[bits() % exponents.size()] & top;
  const std::uint64_t fraction = fractions[bits() % fractions.size()] & ones;
  return bits() % 2 << (width - 1) | exponent << fraction_bits | fraction;
}

std::uint64_t OperandSource::integer_bits(int width) {
  const std::uint64_t sign = std::uint64_t{1} << (width - 1);
  const std::array<std::uint64_t, 10> choices{
      0,      ~0ULL, sign, sign - 1, bits() % 70, -(bits() % 300), bits() >> bits() % 64, bits() & 0x0f0f0f0f,
      bits(), bits()};
  return choices[bits() % choices.size()] & (2 * sign - 1);
}

std::uint64_t OperandSource::value(Type type) {
  if (type == Type::kF32) return float_bits(32, 23);
  if (type == Type::kF64) return float_bits(64, 52);
  if (type == Type::kPackedF32) {
    const std::uint64_t low = float_bits(32, 23);
    return float_bits(32, 23) << 32 | low;
  }
  if (dwords(type) > 1) return integer_bits(64);
  if (type == Type::kU32 || type == Type::kI32) return integer_bits(32);
  std::uint64_t halves = 0;
  for (int i = 0; i < 2; ++i) {
    halves = halves << 16 | (type == Type::kF16 || type == Type::kPackedF16 ? float_bits(16, 10) : integer_bits(16));
  }
  return halves;
}

// Drawing from a pool is much faster than drawing each lane.
const std::array<isa::VectorRegister, 2>& OperandSource::lanes_of(Type type) {
  auto& pool = pools_[type];
  while (pool.size() < 256) {
    auto& halves = pool.emplace_back();
    for (int lane = 0; lane < isa::kLanes; ++lane) {
      const std::uint64_t drawn = value(type);
      halves[0][lane] = static_cast<std::uint32_t>(drawn);
      halves[1][lane] = static_cast<std::uint32_t>(drawn >> 32);
    }
  }
  return pool[bits() % pool.size()];
}

void OperandSource::fill(WaveBench& bench, const isa::Opcode& row) {
  const isa::Signature& types = row.signature;
  const std::array slots{row.has(Trait::kAccumulates) ? types.src[2] : Type::kU32, types.src[0], types.src[1],
                         types.src[2]};
  for (int first = 0; first < 16; first += 2) {
    const auto& halves = lanes_of(row.has(Trait::kMixedPrecision) ? Type::kF32 : slots[first / 4]);
    bench.v(first) = halves[0];
    bench.v(first + 1) = halves[1];
  }
  for (int lane = 0; lane < isa::kLanes; lane += 8) bench.set_v64(4, lane, bench.v64(lane % 16 == 0 ? 8 : 12, lane));
  bench.wave.set_pair(isa::kVcc, bits());
  bench.wave.set_pair(4, bench.v64(4, 1));
}

std::string first_departure(WaveBench& bench, std::size_t index, const Adjustment& adjust) {
  const isa::Instruction& instruction = bench.program.instructions()[index];
  const std::string& name = instruction.opcode->on(instruction.generation).mnemonic;
  const reference::Rule& rule = reference::rules().at(name);
  const std::vector before(bench.wave.vgpr.begin(), bench.wave.vgpr.begin() + 16);
  const isa::LaneMask exec = bench.wave.exec();
  const isa::LaneMask vcc = bench.wave.pair(isa::kVcc);
  bench.run_one(index);

  const isa::LaneMask flags = bench.wave.pair(isa::kVcc);
  const bool writes_exec = name.starts_with("v_cmpx") || name.starts_with("v_cmpsx");
  if (bench.wave.exec() != (writes_exec ? flags : exec)) return name + " leaves the wrong EXEC";
  for (int lane = 0; lane < isa::kLanes; ++lane) {
    const auto read = [&](const isa::Operand& operand) { return lane_value(before.data(), operand, lane); };
    const reference::Inputs in{read(instruction.src[0]),
                               read(instruction.src[1]),
                               read(instruction.src[2]),
                               read(instruction.dst),
                               (vcc >> lane & 1) != 0,
                               instruction.vector.clamp,
                               lane,
                               instruction.generation,
                               bench.program.target().name};
    reference::Expected expected = reference::Int(in.old.bits);
    if ((exec >> lane & 1) != 0) expected = adjust ? adjust(rule, in) : rule(in);
    const bool expected_flag = instruction.sdst.present() ? expected.flag : in.vcc;
    const reference::Bits actual = lane_value(bench.wave.vgpr.data(), instruction.dst, lane).bits;
    if (!matches(expected, actual, instruction.dst.dwords) || expected_flag != ((flags >> lane & 1) != 0)) {
      return fmt::format("{} on {} in mode {:#x}: ({:#x}, {:#x}, {:#x}, vcc {}) gives {:#x} and {}, not {:#x} and {}",
                         bench.program.text(instruction), bench.program.target().name, bench.wave.mode.bits, in.a.bits,
                         in.b.bits, in.c.bits, in.vcc, actual, flags >> lane & 1, expected.bits, int{expected_flag});
    }
  }
  return "";
}

}  // namespace gcnsim::test
