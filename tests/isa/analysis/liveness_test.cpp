#include "isa/analysis/liveness.h"

#include <gtest/gtest.h>

#include "isa/error.h"
#include "tests/support/assembler.h"

namespace gcnsim::isa {
namespace {

struct Analysed {
  explicit Analysed(const std::string& source, std::string_view target = "gfx900")
      : program(test::target_named(target), test::assemble(test::target_named(target), source + "\ns_endpgm")),
        liveness(analyse_liveness(program, 0)) {}

  // The general registers live before the instruction with this index, as "v0 v3 s2".
  std::string before(std::size_t index) const {
    const RegisterSet& live = liveness.at(program.instructions()[index])->before;
    std::string names;
    for (int i = 0; i < kVgprs; ++i) names += live.vgprs[i] ? " v" + std::to_string(i) : "";
    for (int i = 0; i < 102; ++i) names += live.sgprs[i] ? " s" + std::to_string(i) : "";
    return names.empty() ? names : names.substr(1);
  }

  Program program;
  Liveness liveness;
};

TEST(Liveness, CountsAtEachInstructionAndMarksThePeak) {
  const Analysed kernel(R"(
    v_mov_b32 v1, s0
    v_mov_b32 v2, s1
    v_mov_b32 v9, 0
    v_fma_f32 v0, v0, v1, v2
    ds_write_b32 v0, v0)");
  std::vector<int> vgprs;
  for (const LivePoint& point : kernel.liveness.points) vgprs.push_back(point.vgprs);
  EXPECT_EQ(vgprs, (std::vector{2, 3, 4, 3, 1, 0}));
  EXPECT_EQ(kernel.liveness.vgpr_peak, 2U);
  EXPECT_EQ(kernel.liveness.points[kernel.liveness.sgpr_peak].sgprs, 2);
  EXPECT_TRUE(kernel.liveness.complete);
  EXPECT_THROW(analyse_liveness(kernel.program, 2), InputError);
}

TEST(Liveness, KnowsWhichInstructionsReadTheirDestination) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"s_mulk_i32 s1, 3", "s1"},
      {"s_addk_i32 s1, 3", "s1"},
      {"s_cmovk_i32 s1, 3", "s1"},
      {"s_cmov_b64 s[2:3], 0", "s2 s3"},
      {"s_bitset1_b32 s1, 3", "s1"},
      {"s_movk_i32 s1, 3", ""},
      {"v_mac_f32 v1, v2, v2", "v1 v2"},
      {"v_mac_f32_e64 v1, v2, v2", "v1 v2"},
      {"v_mac_f16 v1, v2, v2", "v1 v2"},
      {"v_fmac_f32 v1, v2, v2", "v1 v2"},
      {"v_cvt_pkaccum_u8_f32 v1, v2, v2", "v1 v2"},
      {"v_mul_f32 v1, v2, v2", "v2"},
      {"v_writelane_b32 v1, s2, 0", "v1 s2"},
      {"v_swap_b32 v1, v2", "v1 v2"},
      {"v_fma_mixlo_f16 v1, v2, v2, v2", "v1 v2"},
      {"v_fma_mixhi_f16 v1, v2, v2, v2", "v1 v2"},
      {"v_fma_f16 v1, v2, v2, v2 op_sel:[0,0,0,1]", "v1 v2"},
      {"v_mov_b32_sdwa v1, v2 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE", "v1 v2"},
      {"v_mov_b32_sdwa v1, v2 dst_sel:WORD_1 dst_unused:UNUSED_PAD", "v2"},
      {"v_mov_b32_dpp v1, v2 row_shr:1", "v1 v2"},
      {"v_mov_b32_dpp v1, v2 row_shr:1 bound_ctrl:1", "v2"},
      {"v_mov_b32_dpp v1, v2 row_mirror", "v2"},
      {"v_mov_b32_dpp v1, v2 row_mirror bank_mask:1", "v1 v2"},
      {"ds_read_u16_d16_hi v1, v2", "v1 v2"},
      {"global_load_short_d16 v1, v[2:3], off", "v1 v2 v3"},
      {"global_load_ushort v1, v[2:3], off", "v2 v3"},
  };
  std::string source;
  for (const auto& [instruction, live] : cases) source += instruction + "\ns_endpgm\n";
  Analysed kernel(source, "gfx906");
  for (std::size_t i = 0; i < cases.size(); ++i) {
    kernel.liveness = analyse_liveness(kernel.program, kernel.program.instructions()[2 * i].offset);
    EXPECT_EQ(kernel.before(2 * i), cases[i].second) << cases[i].first;
  }
}

TEST(Liveness, FollowsLoopsAndLeavesOutDeadCode) {
  const Analysed kernel(R"(
  loop:
    v_add_f32 v1, v1, v2
    v_mov_b32 v3, 0
    s_cbranch_scc1 loop
    s_endpgm
    ds_write_b32 v7, v7)");
  EXPECT_EQ(kernel.before(2), "v1 v2");
  EXPECT_EQ(kernel.liveness.at(kernel.program.instructions()[4]), nullptr);
}

TEST(Liveness, AWriteUnderAPartialMaskKeepsTheOtherLanesValue) {
  const Analysed kernel(R"(
    v_mov_b32 v1, 0
    s_and_saveexec_b64 s[0:1], vcc
    v_mov_b32 v2, 1
    v_mov_b32 v1, v2
    s_or_b64 exec, exec, s[0:1]
    ds_write_b32 v1, v1)");
  EXPECT_EQ(kernel.before(0), "");
  EXPECT_EQ(kernel.before(1), "v1");
  EXPECT_EQ(kernel.before(2), "v1 s0 s1");
  EXPECT_EQ(kernel.before(3), "v1 v2 s0 s1");
}

TEST(Liveness, WritesInBothArmsOfADivergentBranchEndTheOldValue) {
  for (const char* flip : {"s_andn2_saveexec_b64 s[0:1], s[0:1]\n s_nop 0",
                           "s_or_saveexec_b64 s[0:1], s[0:1]\n s_xor_b64 exec, exec, s[0:1]"}) {
    const Analysed kernel(std::string(R"(
      s_and_saveexec_b64 s[0:1], vcc
      s_xor_b64 s[0:1], exec, s[0:1]
      s_cbranch_execz otherwise
      v_mov_b32 v1, v2
    otherwise:
      )") + flip + R"(
      s_cbranch_execz done
      v_mov_b32 v1, v3
    done:
      s_or_b64 exec, exec, s[0:1]
      ds_write_b32 v1, v1)");
    EXPECT_EQ(kernel.before(0), "v2 v3") << flip;
    EXPECT_EQ(kernel.before(7), "v1 v3 s0 s1") << flip;
  }
}

TEST(Liveness, LanesThatLeftALoopKeepTheirResult) {
  const Analysed kernel(R"(
    s_mov_b64 s[0:1], 0
  loop:
    ds_read_b32 v2, v0
    v_mov_b32 v1, v2
    v_cmp_eq_u32 vcc, 0, v2
    s_or_b64 s[0:1], vcc, s[0:1]
    s_andn2_b64 exec, exec, s[0:1]
    s_cbranch_execnz loop
    s_or_b64 exec, exec, s[0:1]
    ds_write_b32 v1, v1)");
  EXPECT_EQ(kernel.before(0), "v0");
  EXPECT_EQ(kernel.before(2), "v0 v1 v2 s0 s1");
}

TEST(Liveness, FollowsCallsAndKeepsTheirSitesApart) {
  const Analysed kernel(R"(
    s_getpc_b64 s[4:5]
  base:
    s_add_u32 s4, s4, function - base
    s_addc_u32 s5, s5, 0
    s_mov_b64 s[6:7], s[4:5]
    s_swappc_b64 s[30:31], s[6:7]
    v_mov_b32 v8, 0
    s_call_b64 s[30:31], function
    ds_write_b32 v8, v0
    s_endpgm
  function:
    v_mov_b32 v0, v1
    s_setpc_b64 s[30:31])");
  EXPECT_TRUE(kernel.liveness.complete);
  EXPECT_EQ(kernel.before(4), "v1 s6 s7");
  EXPECT_EQ(kernel.before(6), "v1 v8");
  EXPECT_EQ(kernel.before(9), "v1 v8 s30 s31");
}

TEST(Liveness, SaysWhenItCannotFollowACall) {
  const Analysed unknown("s_load_dwordx2 s[4:5], s[0:1], 0\n s_swappc_b64 s[30:31], s[4:5]\n ds_write_b32 v8, v8");
  EXPECT_FALSE(unknown.liveness.complete);
  EXPECT_EQ(unknown.before(0), "v8 s0 s1");
  EXPECT_FALSE(Analysed("again: s_call_b64 s[30:31], again").liveness.complete);
}

TEST(Liveness, AnIndexedReadKeepsItsWholeArray) {
  const std::string array = "v_mov_b32 v4, 0\n v_mov_b32 v5, 0\n v_mov_b32 v6, 0\n";
  EXPECT_EQ(Analysed(array + "v_movrels_b32 v0, v4", "gfx803").before(3), "v4 v5 v6");
  EXPECT_EQ(Analysed(array + "s_set_gpr_idx_on 0, gpr_idx(SRC0)\n v_mov_b32 v0, v4").before(3), "v4 v5 v6");
  EXPECT_EQ(Analysed("v_movreld_b32 v4, 0\n ds_write_b32 v4, v4", "gfx803").before(0), "v4");
}

}  // namespace
}  // namespace gcnsim::isa
