#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "isa/error.h"
#include "tests/isa/vector/row_bench.h"

namespace gcnsim::test {
namespace {

// An instruction with v0 = 0xAAAABBBB and its sources in v1 to v3, and the v0 that it should leave.
struct WorkedCase {
  std::string text;
  std::array<std::uint32_t, 3> sources;
  std::uint32_t expected;
  std::uint32_t mode = WaveBench::kDefaultMode;
};

void expect_worked_cases(const char* target, const std::vector<WorkedCase>& cases) {
  std::string text;
  for (const WorkedCase& worked : cases) text += worked.text + '\n';
  for (const isa::HostPath path : isa::runnable_paths()) {
    WaveBench bench(target, text, path);
    for (std::size_t index = 0; index < cases.size(); ++index) {
      bench.v(0).fill(0xAAAABBBB);
      for (int i = 0; i < 3; ++i) bench.v(i + 1).fill(cases[index].sources[i]);
      bench.s(1) = cases[index].sources[0];
      bench.set_mode(cases[index].mode);
      bench.run_one(index);
      EXPECT_EQ(fmt::format("{:#x}", bench.v(0)[37]), fmt::format("{:#x}", cases[index].expected))
          << cases[index].text << ", case " << index;
    }
  }
}

constexpr std::uint32_t f32(float value) { return std::bit_cast<std::uint32_t>(value); }

TEST(Sdwa, PlacesAResultByEverySelectAndUnusedRule) {
  struct Placement {
    const char* select;
    std::uint32_t value;
    std::array<std::uint32_t, 3> pad_extend_preserve;
  };
  const std::vector<Placement> placements{
      {"BYTE_0", 0x1234, {0x00000034, 0x00000034, 0xAAAABB34}},
      {"BYTE_0", 0x7777789A, {0x0000009A, 0xFFFFFF9A, 0xAAAABB9A}},
      {"BYTE_1", 0x1234, {0x00003400, 0x00003400, 0xAAAA34BB}},
      {"BYTE_1", 0x7777789A, {0x00009A00, 0xFFFF9A00, 0xAAAA9ABB}},
      {"BYTE_2", 0x1234, {0x00340000, 0x00340000, 0xAA34BBBB}},
      {"BYTE_2", 0x7777789A, {0x009A0000, 0xFF9A0000, 0xAA9ABBBB}},
      {"BYTE_3", 0x1234, {0x34000000, 0x34000000, 0x34AABBBB}},
      {"BYTE_3", 0x7777789A, {0x9A000000, 0x9A000000, 0x9AAABBBB}},
      {"WORD_0", 0x1234, {0x00001234, 0x00001234, 0xAAAA1234}},
      {"WORD_0", 0x77779876, {0x00009876, 0xFFFF9876, 0xAAAA9876}},
      {"WORD_1", 0x1234, {0x12340000, 0x12340000, 0x1234BBBB}},
      {"WORD_1", 0x77779876, {0x98760000, 0x98760000, 0x9876BBBB}},
      {"DWORD", 0x87654321, {0x87654321, 0x87654321, 0x87654321}},
  };
  std::vector<WorkedCase> cases;
  for (const Placement& placement : placements) {
    int rule = 0;
    for (const char* unused : {"PAD", "SEXT", "PRESERVE"}) {
      cases.push_back({fmt::format("v_mov_b32_sdwa v0, v1 dst_sel:{} dst_unused:UNUSED_{}", placement.select, unused),
                       {placement.value},
                       placement.pad_extend_preserve[rule++]});
    }
  }
  for (const char* target : {"gfx803", "gfx900"}) expect_worked_cases(target, cases);
}

TEST(Sdwa, ReadsEveryPartOfEitherSource) {
  constexpr std::uint32_t kSource = 0x8172F364;
  const std::map<std::string, std::array<std::uint32_t, 2>> plain_and_extended{
      {"BYTE_0", {0x64, 0x64}},       {"BYTE_1", {0xF3, 0xFFFFFFF3}},   {"BYTE_2", {0x72, 0x72}},
      {"BYTE_3", {0x81, 0xFFFFFF81}}, {"WORD_0", {0xF364, 0xFFFFF364}}, {"WORD_1", {0x8172, 0xFFFF8172}},
      {"DWORD", {kSource, kSource}}};
  std::vector<WorkedCase> cases;
  for (const auto& [select, values] : plain_and_extended) {
    cases.push_back({"v_or_b32_sdwa v0, v1, v2 src0_sel:" + select, {kSource, 0}, values[0]});
    cases.push_back({"v_or_b32_sdwa v0, sext(v1), v2 src0_sel:" + select, {kSource, 0}, values[1]});
    cases.push_back({"v_or_b32_sdwa v0, v1, v2 src1_sel:" + select, {0, kSource}, values[0]});
    cases.push_back({"v_or_b32_sdwa v0, v1, sext(v2) src1_sel:" + select, {0, kSource}, values[1]});
  }
  // -2.0 + |-3.0|, from and to upper halves.
  cases.push_back(
      {"v_add_f16_sdwa v0, -v1, |v2| dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:WORD_1 src1_sel:WORD_1",
       {0x40001111, 0xC2002222},
       0x3C00BBBB});
  expect_worked_cases("gfx803", cases);
  cases.push_back({"v_add_u32_sdwa v0, s1, v2 src0_sel:BYTE_1 src1_sel:BYTE_0", {kSource, kSource}, 0xF3 + 0x64});
  expect_worked_cases("gfx900", cases);
}

TEST(VectorModifiers, AbsComesBeforeNeg) {
  expect_worked_cases("gfx600", {{"v_add_f32 v0, -|v1|, |v2|", {f32(-2), f32(-8)}, f32(6)},
                                 {"v_fma_f32 v0, -s1, v2, -v3", {f32(2), f32(3), f32(4)}, f32(-10)},
                                 {"v_cndmask_b32 v0, -v1, v2, vcc", {0x7f800001}, 0xff800001},
                                 {"v_cvt_f32_f16 v0, -|v1|", {0xffff4000}, f32(-2)},
                                 {"v_cvt_f32_f64 v0, -|v[1:2]|", {0x20000000, 0x3ff00000}, f32(-1 - 0x1p-23F)},
                                 {"v_cvt_f32_f64 v0, neg(2.0)", {}, f32(-2)}});
}

TEST(VectorModifiers, OmodNeedsFlushingAndNoIeeeMode) {
  expect_worked_cases("gfx803", {{"v_add_f32 v0, v1, v2 mul:2", {f32(1), f32(2)}, f32(6), 0},
                                 {"v_add_f32 v0, v1, v2 mul:4", {f32(1), f32(2)}, f32(12), 0},
                                 {"v_add_f32 v0, v1, v2 div:2", {f32(1), f32(2)}, f32(1.5), 0},
                                 {"v_add_f32 v0, v1, v2 clamp div:2", {f32(1), f32(0.5)}, f32(0.75), 0},
                                 {"v_mul_f32 v0, v1, v2 mul:2", {f32(-1), 0}, 0, 0},
                                 {"v_add_f16 v0, v1, v2 mul:2", {0x3c00, 0x3c00}, 0x4400, 0},
                                 {"v_add_f32 v0, v1, v2 mul:2", {f32(1), f32(2)}, f32(3), 0x200},
                                 {"v_add_f32 v0, v1, v2 mul:2", {f32(1), f32(2)}, f32(3), 0x20}});
}

TEST(VectorModifiers, ClampKeepsNanOnlyWithoutDx10Clamp) {
  expect_worked_cases("gfx600", {{"v_add_f32 v0, v1, v2 clamp", {0x7fc00005}, 0, 0x100},
                                 {"v_add_f32 v0, v1, v2 clamp", {0x7fc00005}, 0x7fc00005, 0}});
}

TEST(VectorModifiers, OpSelPicksHalves) {
  expect_worked_cases(
      "gfx906",
      {{"v_mad_u16 v0, v1, v2, v3 op_sel:[1,0,1,0]", {0x00020003, 0x00050007, 0x00100020}, 0xAAAA001E},
       {"v_add_i16 v0, v1, v2 op_sel:[0,1,1]", {0x00020003, 0x00050007}, 0x0008BBBB},
       {"v_pack_b32_f16 v0, v1, -v2 op_sel:[1,0,0]", {0x3c004000, 0x42004400}, 0xc4003c00},
       {"v_pk_sub_u16 v0, v1, v2 op_sel:[1,0] op_sel_hi:[0,0]", {0x00200030, 0x00050007}, 0x00290019},
       {"v_pk_add_u16 v0, v1, 3 op_sel_hi:[1,0]", {0x00200030}, 0x00230033},
       // (2, 1) and (4, 3), low half first.
       {"v_pk_add_f16 v0, v1, v2 neg_lo:[1,0] neg_hi:[0,1]", {0x3c004000, 0x42004400}, 0xc0004000},
       {"v_pk_mul_f16 v0, v1, 2.0 op_sel_hi:[1,0]", {0x3c004000}, 0x40004400},
       {"v_dot2_f32_f16 v0, v1, v2, v3 neg_lo:[0,0,1] neg_hi:[1,0,0]", {0x3c004000, 0x42004400, f32(1)}, f32(4)},
       {"v_fma_mix_f32 v0, v1, -v2, |v3| op_sel:[0,1,0] op_sel_hi:[1,1,0]", {0x3c004000, 0x42004400, f32(-1)}, f32(-5)},
       {"v_fma_mix_f32 v0, v1, 2.0, 1.0 op_sel_hi:[1,1,0]", {0x4200}, f32(7)},
       {"v_fma_mixhi_f16 v0, v1, v2, v3 op_sel_hi:[1,0,0] clamp", {0x4000, f32(3), f32(1)}, 0x3c00BBBB}});
}

TEST(VectorFloats, ANanResultIsTheFirstNanSourceQuieted) {
  expect_worked_cases("gfx900", {{"v_add_f32 v0, v1, v2", {0x7f800001, 0xffc00002}, 0x7fc00001},
                                 {"v_mul_f32 v0, v1, v2", {0xffc00002, 0x7f800001}, 0xffc00002},
                                 {"v_fma_f32 v0, v1, v2, v3", {f32(1), 0x7fc00002, 0x7fc00003}, 0x7fc00002},
                                 {"v_fma_f32 v0, v1, v2, -v3", {0, 0x7f800000, 0x7fc00003}, 0xffc00003},
                                 {"v_sub_f32 v0, v1, v2", {0x7f800000, 0x7f800000}, 0xffc00000},
                                 {"v_sqrt_f32 v0, v1", {f32(-1)}, 0xffc00000},
                                 {"v_log_f16 v0, v1", {0xbc00}, 0xfe00},
                                 {"v_pk_add_f16 v0, v1, v2", {0x3c007c01, 0x7e027e03}, 0x7e027e01}});
}

TEST(VectorFloats, MinAndMaxFollowModeAndGeneration) {
  expect_worked_cases("gfx900", {{"v_max_f32 v0, v1, v2", {0x7f800001, f32(2)}, 0x7fc00001, 0x200},
                                 {"v_max_f32 v0, v1, v2", {0x7f800001, f32(2)}, f32(2), 0},
                                 {"v_max_f32 v0, v1, v2", {5, 3}, 0, 0}});
  expect_worked_cases("gfx803", {{"v_max_f32 v0, v1, v2", {3, 5}, 5, 0}});
}

TEST(VectorFloats, F16OverflowCanStopAtTheLargestNumber) {
  constexpr std::uint32_t kMode = WaveBench::kDefaultMode | 1U << 23;
  expect_worked_cases("gfx900", {{"v_mul_f16 v0, v1, v2", {0x7000, 0xf000}, 0xfbff, kMode},
                                 {"v_mul_f16 v0, v1, v2", {0x7c00, 0x3c00}, 0x7c00, kMode}});
}

TEST(VectorFloats, BytesAndNormalisedIntegersRoundByMode) {
  // 0x3400 is 0.25, which is 8191.75 as a signed normalised integer and 16383.75 as an unsigned one.
  expect_worked_cases("gfx900", {{"v_cvt_pk_u8_f32 v0, v1, 1, 0", {f32(2.5)}, 0x200, 0},
                                 {"v_cvt_pk_u8_f32 v0, v1, 1, 0", {f32(2.5)}, 0x300, 1},
                                 {"v_cvt_pkaccum_u8_f32 v0, v1, 0", {f32(3.75)}, 0xAAAABB03, 3},
                                 {"v_cvt_norm_u16_f16 v0, v1", {0x3400}, 16384, 3},
                                 {"v_cvt_norm_u16_f16 v0, v1", {0x3400}, 16383, 3 << 2},
                                 {"v_cvt_norm_i16_f16 v0, v1", {0xb400}, 0x10000 - 8191, 1 << 2},
                                 {"v_cvt_norm_i16_f16 v0, v1", {0xb400}, 0x10000 - 8192, 2 << 2}});
}

TEST(VectorFloats, F16ConversionsUseTheF64FieldsOnlyFromGfx8) {
  for (const std::string target : {"gfx600", "gfx701", "gfx803"}) {
    const bool early = target < "gfx8";
    expect_worked_cases(target.c_str(), {{"v_cvt_f16_f32 v0, v1", {f32(1.0001F)}, early ? 0x3c01U : 0x3c00U, 1},
                                         {"v_cvt_f16_f32 v0, v1", {f32(1.0001F)}, early ? 0x3c00U : 0x3c01U, 1 << 2},
                                         {"v_cvt_f16_f32 v0, v1", {f32(0x1p-24F)}, early ? 1U : 0U, 0},
                                         {"v_cvt_f32_f16 v0, v1", {1}, early ? f32(0x1p-24F) : 0U, 0}});
  }
}

// Each control's effect on the list of lane numbers, built by moving whole ranges. -1 marks no source.
std::map<std::string, std::vector<int>> dpp_patterns() {
  std::map<std::string, std::vector<int>> patterns;
  const auto add = [&](const std::string& control, int group, const std::function<void(std::span<int>)>& change) {
    std::vector<int>& lanes = patterns[control];
    lanes.resize(isa::kLanes);
    std::iota(lanes.begin(), lanes.end(), 0);
    for (int first = 0; first < isa::kLanes; first += group) change(std::span(lanes).subspan(first, group));
  };
  const auto add_shifts = [&](const std::string& stem, int group, int n) {
    add(fmt::format("{}_shl:{}", stem, n), group,
        [=](std::span<int> g) { std::fill(std::shift_left(g.begin(), g.end(), n), g.end(), -1); });
    add(fmt::format("{}_shr:{}", stem, n), group,
        [=](std::span<int> g) { std::fill(g.begin(), std::shift_right(g.begin(), g.end(), n), -1); });
    add(fmt::format("{}_ror:{}", stem, n), group, [=](std::span<int> g) { std::ranges::rotate(g, g.end() - n); });
  };
  for (int code = 0; code < 256; ++code) {
    const std::array picks{code % 4, code / 4 % 4, code / 16 % 4, code / 64};
    add(fmt::format("quad_perm:[{}]", fmt::join(picks, ",")), 4, [=](std::span<int> g) {
      std::ranges::transform(picks, g.begin(), [first = g[0]](int pick) { return first + pick; });
    });
  }
  for (int n = 1; n < 16; ++n) add_shifts("row", 16, n);
  add_shifts("wave", 64, 1);
  add("wave_rol:1", 64, [](std::span<int> g) { std::ranges::rotate(g, g.begin() + 1); });
  add("row_mirror", 16, [](std::span<int> g) { std::ranges::reverse(g); });
  add("row_half_mirror", 8, [](std::span<int> g) { std::ranges::reverse(g); });
  add("row_bcast:15", 16, [](std::span<int> g) { std::ranges::fill(g, g[0] - 1); });
  add("row_bcast:31", 32, [](std::span<int> g) { std::ranges::fill(g, g[0] - 1); });
  return patterns;
}

TEST(Dpp, EveryControlMovesLanesUnderMasksAndBounds) {
  struct Variant {
    unsigned rows;
    unsigned banks;
    bool zero_beyond;
    isa::LaneMask exec;
  };
  constexpr std::array kVariants{Variant{15, 15, false, isa::kAllLanes}, Variant{15, 15, true, 0xf7ff'3fff'7ffe'dfbd},
                                 Variant{0xa, 0x7, false, 0xf7ff'3fff'7ffe'dfbd}};
  const auto patterns = dpp_patterns();
  std::string text;
  for (const auto& pattern : patterns) {
    for (const Variant& variant : kVariants) {
      text += fmt::format("v_xor_b32_dpp v0, v0, v1 {} row_mask:{} bank_mask:{} {}\n", pattern.first, variant.rows,
                          variant.banks, variant.zero_beyond ? "bound_ctrl:1" : "");
    }
  }
  for (const isa::HostPath path : isa::runnable_paths()) {
    WaveBench bench("gfx803", text, path);
    bench.v(1).fill(0x1000);
    for (const auto& [control, origins] : patterns) {
      for (const Variant& variant : kVariants) {
        std::iota(bench.v(0).begin(), bench.v(0).end(), 100);
        bench.set_exec(variant.exec);
        bench.step();
        for (int lane = 0; lane < isa::kLanes; ++lane) {
          const bool readable = origins[lane] >= 0 && (variant.exec >> origins[lane] & 1) != 0;
          const bool enabled =
              (variant.exec >> lane & variant.rows >> lane / 16 & variant.banks >> lane / 4 % 4 & 1) != 0;
          const std::uint32_t moved = 0x1000 + (readable ? 100 + origins[lane] : 0);
          ASSERT_EQ(bench.v(0)[lane], enabled && (readable || variant.zero_beyond) ? moved : 100 + lane)
              << control << ", lane " << lane;
        }
      }
    }
  }
}

// Register n holds n.
void number_vgprs(WaveBench& bench) {
  for (int i = 0; i < 256; ++i) bench.v(i).fill(i);
}

TEST(VgprIndexing, AppliesToTheChosenOperandsUntilSwitchedOff) {
  WaveBench bench("gfx900", R"(
      s_set_gpr_idx_on 10, gpr_idx(SRC0)
      v_add_u32 v0, v20, v30
      s_set_gpr_idx_mode gpr_idx(SRC1,SRC2,DST)
      v_add3_u32 v1, v20, v30, v40
      s_set_gpr_idx_off
      v_mov_b32 v2, v20)");
  number_vgprs(bench);
  bench.run();
  EXPECT_EQ(bench.v(0)[5], 30U + 30);
  EXPECT_EQ(bench.v(1)[5], 1U);
  EXPECT_EQ(bench.v(11)[5], 20U + 40 + 50);
  EXPECT_EQ(bench.v(2)[5], 20U);
}

TEST(VgprIndexing, ASpeculativeIndexBeyondTheAllocationReadsV0AndWritesNothing) {
  WaveBench bench("gfx803",
                  "s_mov_b32 m0, 6\n v_movrels_b32 v1, v2\n v_movreld_b32 v2, 50\n v_cndmask_b32 v3, v1, v2, vcc");
  number_vgprs(bench);
  const auto all = bench.wave.vgpr;
  bench.wave.vgpr = all.first(8);
  bench.set_mode(WaveBench::kDefaultMode);
  bench.run();
  EXPECT_EQ(all[1][0], 0U);
  EXPECT_EQ(all[0][0], 0U);
  EXPECT_EQ(all[8][0], 8U);
}

TEST(VgprIndexing, NamingARegisterBeyondTheAllocationFaults) {
  WaveBench bench("gfx803", "v_add_f64 v[6:7], v[0:1], v[2:3]\n v_add_f64 v[7:8], v[0:1], v[2:3]");
  bench.wave.vgpr = bench.wave.vgpr.first(8);
  bench.set_mode(WaveBench::kDefaultMode);
  EXPECT_NO_THROW(bench.step());
  EXPECT_THROW(bench.step(), Fault);
}

TEST(VectorSkip, SkipsVectorButNotScalarInstructions) {
  WaveBench bench("gfx803", "s_setvskip 1, 0\n v_mov_b32 v0, 7\n s_mov_b32 s0, 8\n s_setvskip 0, 0\n v_mov_b32 v1, 9");
  bench.run();
  EXPECT_EQ(bench.v(0)[0], 0U);
  EXPECT_EQ(bench.s(0), 8U);
  EXPECT_EQ(bench.v(1)[0], 9U);
}

}  // namespace
}  // namespace gcnsim::test
