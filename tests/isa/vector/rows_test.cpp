// Tests that the opcode table drives, so that a new row cannot go untested.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cfenv>
#include <cstring>
#include <set>

#include "tests/isa/vector/row_bench.h"
#include "tests/support/assembler.h"

namespace gcnsim::test {
namespace {

using isa::kLanes;
using isa::Type;

// The registers that a row under test can touch.
struct RegisterState {
  explicit RegisterState(const WaveBench& bench)
      : v(bench.wave.vgpr.begin(), bench.wave.vgpr.begin() + 16), s(bench.wave.sgpr), exec(bench.wave.exec()) {}

  bool operator==(const RegisterState& other) const {
    return s == other.s && std::memcmp(v.data(), other.v.data(), v.size() * sizeof v[0]) == 0;
  }
  void move(int to, const isa::VectorRegister& from) {
    for (int lane = 0; lane < kLanes; ++lane) {
      if ((exec >> lane & 1) != 0) v[to][lane] = from[lane];
    }
  }

  std::vector<isa::VectorRegister> v;
  std::array<std::uint32_t, isa::kScalarRegisters> s;
  isa::LaneMask exec;
};

constexpr std::uint32_t kM0Value = 3;

// The rows that are not a function of one lane, and what each does when M0 holds kM0Value.
const std::map<std::string, void (*)(RegisterState&)> kWholeWaveRules{
    {"v_nop", [](RegisterState&) {}},
    {"v_clrexcp", [](RegisterState&) {}},
    {"v_readlane_b32", [](RegisterState& r) { r.s[0] = r.v[4][kM0Value]; }},
    {"v_writelane_b32", [](RegisterState& r) { r.v[0][kM0Value] = r.s[4]; }},
    {"v_readfirstlane_b32", [](RegisterState& r) { r.s[0] = r.v[4][r.exec == 0 ? 0 : __builtin_ctzll(r.exec)]; }},
    {"v_movreld_b32", [](RegisterState& r) { r.move(kM0Value, r.v[4]); }},
    {"v_movrels_b32", [](RegisterState& r) { r.move(0, r.v[4 + kM0Value]); }},
    {"v_movrelsd_b32", [](RegisterState& r) { r.move(kM0Value, r.v[4 + kM0Value]); }},
    {"v_swap_b32",
     [](RegisterState& r) {
       const isa::VectorRegister first = r.v[0];
       r.move(0, r.v[4]);
       r.move(4, first);
     }},
};

// A table, of which a test of its own checks entries.
constexpr std::string_view kTabulatedRow = "v_screen_partition_4se_b32";

isa::LaneMask exec_for_round(int round, OperandSource& source) {
  return round == 0 ? 0 : (round % 4 == 1 ? source.bits() : isa::kAllLanes);
}

// GCNSIM_VECTOR_ROUNDS asks for a longer search.
int rounds_or(int usual) {
  const char* asked = std::getenv("GCNSIM_VECTOR_ROUNDS");
  return asked == nullptr ? usual : std::stoi(asked);
}

void expect_rule_holds(WaveBench& bench, std::size_t index, OperandSource& source, int rounds,
                       const Adjustment& adjust = {}) {
  std::string departure;
  for (int round = 0; round < rounds && departure.empty(); ++round) {
    source.fill(bench, *bench.program.instructions()[index].opcode);
    bench.set_exec(exec_for_round(round, source));
    departure = first_departure(bench, index, adjust);
  }
  EXPECT_EQ(departure, "");
}

void expect_whole_wave_rule_holds(WaveBench& bench, std::size_t index, OperandSource& source, const std::string& name) {
  for (int round = 0; round < 8; ++round) {
    source.fill(bench, *bench.program.instructions()[index].opcode);
    bench.set_exec(exec_for_round(round, source));
    bench.s(isa::kM0) = kM0Value;
    RegisterState expected(bench);
    kWholeWaveRules.at(name)(expected);
    bench.run_one(index);
    EXPECT_TRUE(RegisterState(bench) == expected) << name;
  }
}

TEST(VectorRows, EveryRowFollowsItsReferenceOnEveryGeneration) {
  OperandSource source;
  for (const char* target_name : kVectorTargets) {
    const isa::Target& target = target_named(target_name);
    const auto rows = vector_rows(target);
    std::string text;
    for (const isa::Opcode* row : rows) text += plain_text(*row, target) + '\n';
    WaveBench bench(target_name, text);
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const std::string& name = rows[index]->on(target.generation).mnemonic;
      ASSERT_EQ(bench.program.instructions()[index].opcode, rows[index])
          << name << " is misnumbered on " << target_name;
      if (reference::rules().contains(name)) {
        expect_rule_holds(bench, index, source, rounds_or(name.starts_with("v_cmp") ? 5 : 20));
      } else if (kWholeWaveRules.contains(name)) {
        expect_whole_wave_rule_holds(bench, index, source, name);
      } else {
        EXPECT_EQ(name, kTabulatedRow) << "has no reference";
      }
    }
  }
}

TEST(VectorRows, ScreenPartitionReadsTheManualsTable) {
  const std::map<std::uint32_t, std::uint32_t> entries{{0, 1},  {1, 3},  {2, 7},   {4, 5},   {17, 2},  {34, 4},
                                                       {51, 8}, {85, 8}, {153, 1}, {240, 9}, {255, 1}, {0x101, 3}};
  WaveBench bench("gfx900", std::string(kTabulatedRow) + " v0, v1");
  for (const auto& [index, entry] : entries) {
    bench.v(1).fill(index);
    bench.run();
    EXPECT_EQ(bench.v(0)[9], entry) << index;
  }
}

bool is_float_type(Type type) {
  return type == Type::kF16 || type == Type::kPackedF16 || type == Type::kF32 || type == Type::kF64;
}

TEST(VectorRows, ClampSaturatesIntegersAndBoundsFloats) {
  const Adjustment bound_floats = [](const reference::Rule& rule, const reference::Inputs& in) {
    reference::Expected expected = rule(in);
    const int width = expected.float_width;
    const reference::Int one = width == 16 ? 0x3c00 : (width == 32 ? 0x3f800000 : reference::Int{0x3ff} << 52);
    for (int i = 0; i < expected.floats && width != 0; ++i) {
      const reference::Value part{expected.bits >> width * i};
      const double value = width == 16 ? double(part.h()) : (width == 32 ? part.f() : part.d());
      const reference::Int bounded = value > 1 ? one : (value > 0 ? part.u(width) : 0);
      expected.bits ^= reference::Bits(part.u(width) ^ bounded) << width * i;
    }
    return expected;
  };
  OperandSource source;
  for (const char* target_name : {"gfx803", "gfx906"}) {
    const isa::Target& target = target_named(target_name);
    std::vector<std::string> lines;
    for (const isa::Opcode* row : vector_rows(target)) {
      const std::string text = plain_text(*row, target);
      // The reference for mixhi does not say which half is the float.
      if (reference::rules().contains(text.substr(0, text.find(' '))) && !text.starts_with("v_fma_mixhi"))
        lines.push_back(text + " clamp");
    }
    WaveBench bench(target, assemble_accepted(target, lines));
    ASSERT_GT(bench.program.instructions().size(), 150U);
    for (std::size_t i = 0; i + 1 < bench.program.instructions().size(); ++i) {
      expect_rule_holds(bench, i, source, rounds_or(6), bound_floats);
    }
  }
}

int width_of_float(Type type) {
  return !is_float_type(type) ? 0 : (type == Type::kF64 ? 64 : (type == Type::kF32 ? 32 : 16));
}

// Flushes `count` floats, if MODE lacks the `keep` bit of their width's denormal field.
void flush_by_mode(reference::Bits& bits, int width, int count, std::uint32_t mode, int keep) {
  if (width == 0 || (mode >> (width == 32 ? 4 : 6) & keep) != 0) return;
  const int fraction_bits = width == 16 ? 10 : (width == 32 ? 23 : 52);
  for (int i = 0; i < count; ++i) {
    const reference::Int magnitude = reference::Value{bits >> width * i}.u(width - 1);
    if (magnitude >> fraction_bits == 0) bits ^= reference::Bits(magnitude) << width * i;
  }
}

TEST(VectorRows, RoundingAndDenormalFieldsGovernTheirOwnWidths) {
  const std::set<std::string> governed{
      "v_add_f32",     "v_sub_f32",     "v_mul_f32",         "v_fma_f32",     "v_ldexp_f32",   "v_add_f64",
      "v_mul_f64",     "v_fma_f64",     "v_ldexp_f64",       "v_add_f16",     "v_mul_f16",     "v_fma_legacy_f16",
      "v_ldexp_f16",   "v_pk_fma_f16",  "v_floor_f32",       "v_ceil_f64",    "v_rndne_f32",   "v_frexp_mant_f32",
      "v_cvt_f32_i32", "v_cvt_f32_u32", "v_cvt_f16_u16",     "v_cvt_f32_f64", "v_cvt_f64_f32", "v_cvt_f16_f32",
      "v_cvt_f32_f16", "v_cvt_u32_f32", "v_cvt_flr_i32_f32", "v_cmp_lt_f32",  "v_cmp_eq_f64",  "v_cmp_gt_f16"};
  const isa::Target& target = target_named("gfx906");
  std::string text;
  for (const isa::Opcode* row : vector_rows(target)) {
    if (governed.contains(row->on(target.generation).mnemonic)) text += plain_text(*row, target) + '\n';
  }
  WaveBench bench(target.name, text);
  OperandSource source;
  for (std::size_t index = 0; index < governed.size(); ++index) {
    const isa::Signature& types = bench.program.instructions()[index].opcode->signature;
    for (std::uint32_t fields = 0; fields < 256; fields += 3) {
      bench.set_mode(0x300 | fields);
      expect_rule_holds(bench, index, source, rounds_or(3), [&](const reference::Rule& rule, reference::Inputs in) {
        const int count = types.dst == Type::kPackedF16 ? 2 : 1;
        int position = 0;
        for (reference::Value* value : {&in.a, &in.b, &in.c})
          flush_by_mode(value->bits, width_of_float(types.src[position++]), count, fields, 1);
        std::fesetround(std::array{FE_TONEAREST, FE_UPWARD, FE_DOWNWARD,
                                   FE_TOWARDZERO}[fields >> (types.dst == Type::kF32 ? 0 : 2) & 3]);
        reference::Expected expected = rule(in);
        std::fesetround(FE_TONEAREST);
        flush_by_mode(expected.bits, expected.float_width, count, fields, 2);
        expected.flushes = (fields >> (expected.float_width == 32 ? 4 : 6) & 2) == 0;
        return expected;
      });
    }
  }
}

// Spellings of a row with random operand kinds and modifiers. The assembler refuses those that do not apply.
std::vector<std::string> random_spellings(const isa::Opcode& row, const isa::Target& target, OperandSource& source) {
  const auto choose = [&](const std::vector<std::string>& choices) { return choices[source.bits() % choices.size()]; };
  const auto flags = [&](const char* name, std::size_t count) {
    std::vector<std::uint64_t> bits(count);
    for (std::uint64_t& bit : bits) bit = source.bits() % 2;
    return fmt::format(" {}:[{}]", name, fmt::join(bits, ","));
  };
  const std::vector<std::string> selects{"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"};
  const std::vector<std::string> plain = plain_operands(row);
  const std::size_t first_source = int{row.signature.dst != Type::kNone} + int{row.signature.sdst != Type::kNone};
  const std::size_t sources = plain.size() - first_source;
  std::vector<std::string> lines{plain_text(row, target)};
  if (sources == 0) return lines;

  const auto add = [&](const std::vector<std::string>& patterns, const std::string& suffix) {
    std::vector<std::string> operands = plain;
    std::string& changed = operands[first_source + source.bits() % sources];
    changed = fmt::format(fmt::runtime(choose(patterns)), changed);
    lines.push_back(fmt::format("{} {} {}", row.on(target.generation).mnemonic, fmt::join(operands, ", "), suffix));
  };
  add({dwords(row.signature.src[0]) == 1 ? "s4" : "s[4:5]", "-3", "0.5"}, "");
  add({"-{}", "|{}|", "-|{}|"}, "");
  add({"{}"}, choose({"clamp", "mul:2", "clamp mul:4", "div:2"}));
  add({"{}"}, choose({"row_shr:3", "wave_rol:1", "row_bcast:15 row_mask:0xa", "row_shl:1 bound_ctrl:1"}));
  const std::string placement =
      "dst_sel:" + choose(selects) + " dst_unused:UNUSED_" + choose({"PAD", "SEXT", "PRESERVE"});
  add({"{}", is_float_type(row.signature.src[0]) ? "-{}" : "sext({})"},
      (row.signature.dst == Type::kNone ? "" : placement) + " src0_sel:" + choose(selects));
  add({"{}"}, flags("op_sel", sources + 1));
  add({"{}"}, flags("op_sel", sources) + flags("op_sel_hi", sources));
  add({"{}"}, flags("neg_lo", sources) + flags("neg_hi", sources));
  return lines;
}

TEST(VectorRows, AllHostPathsGiveTheSameBits) {
  if (isa::runnable_paths().size() < 2) GTEST_SKIP() << "this host has only the portable path";
  OperandSource source;
  for (const char* target_name : {"gfx701", "gfx803", "gfx900", "gfx942"}) {
    const isa::Target& target = target_named(target_name);
    std::vector<std::string> lines;
    for (const isa::Opcode* row : vector_rows(target))
      std::ranges::copy(random_spellings(*row, target, source), std::back_inserter(lines));
    const std::vector<std::byte> code = assemble_accepted(target, lines);
    WaveBench portable(target, code, isa::HostPath::kPortable);
    WaveBench avx2(target, code, isa::HostPath::kAvx2);
    WaveBench widest(target, code, isa::runnable_paths().back());
    const auto instructions = portable.program.instructions();
    ASSERT_GT(instructions.size(), 2 * vector_rows(target).size());
    for (std::size_t index = 0; index + 1 < instructions.size(); ++index) {
      ASSERT_NE(instructions[index].opcode, nullptr) << portable.program.text(instructions[index]);
      for (int round = 1; round <= rounds_or(16); ++round) {
        WaveBench& vector = source.bits() % 2 == 0 ? avx2 : widest;
        source.fill(portable, *instructions[index].opcode);
        portable.set_exec(exec_for_round(round, source));
        portable.s(isa::kM0) = kM0Value;
        std::copy_n(portable.wave.vgpr.begin(), 16, vector.wave.vgpr.begin());
        vector.wave.sgpr = portable.wave.sgpr;
        const auto mode = static_cast<std::uint32_t>(source.bits() & 0x8003ff);
        for (WaveBench* bench : {&portable, &vector}) {
          bench->set_mode(mode);
          bench->run_one(index);
        }
        if (RegisterState(portable) == RegisterState(vector)) continue;
        const auto left = std::ranges::mismatch(portable.v(0), vector.v(0)).in1;
        const int lane = (left - portable.v(0).begin()) % kLanes;
        ADD_FAILURE() << fmt::format("{} on {} in mode {:#x}: ({:#x}, {:#x}, {:#x}) gives {:#x} and {:#x}",
                                     portable.program.text(instructions[index]), target_name, mode,
                                     portable.v64(4, lane), portable.v64(8, lane), portable.v64(12, lane),
                                     portable.v64(0, lane), vector.v64(0, lane));
        break;
      }
    }
  }
}

}  // namespace
}  // namespace gcnsim::test
