// The expectations are the rules of the Vega ISA manual's sections 4.4 and 4.5.
#include <fmt/core.h>

#include "tests/sim/check/check_bench.h"

namespace gcnsim::test {
namespace {

constexpr sim::Defect kWait = sim::Defect::kMissingWait;

TEST(CheckWaits, AScalarLoadOwnsItsRegisterUntilACountOfZero) {
  const auto then = [](std::string_view rest) { return fmt::format("s_load_dword s4, s[4:5], 0\n{}", rest); };
  Checked{then("s_mov_b32 s4, 1")}.expect(kWait, {"s4 is overwritten", "lgkmcnt(0)", "s_load_dword s4"});
  Checked{then("v_mov_b32 v3, s4")}.expect(kWait, {"s4 is read"});
  Checked{then("s_waitcnt vmcnt(0)\ns_sleep 100\ns_mov_b32 s20, s4")}.expect(kWait, {"s4 is read"});
  Checked{then("s_load_dword s20, s[8:9], 0\ns_waitcnt lgkmcnt(1)\ns_mov_b32 s21, s4")}.expect(kWait, {"lgkmcnt(0)"});
  Checked{then("s_load_dword s4, s[8:9], 4")}.expect(kWait, {"s4 is overwritten"});
  Checked{then("s_waitcnt lgkmcnt(0)\ns_mov_b32 s4, 1")}.expect_clean();
  Checked{"s_memtime s[20:21]\ns_mov_b32 s22, s21"}.expect(kWait, {"s21 is read"});
}

TEST(CheckWaits, VectorLoadsAndStoresFinishInOrder) {
  const auto waiting = [](int count) {
    return fmt::format(
        "global_load_dwordx2 v[4:5], v1, s[4:5]\nglobal_store_dword v1, v2, s[4:5]\nglobal_load_dword v6, v1, s[4:5]\n"
        "s_waitcnt vmcnt({})\nv_mov_b32 v3, v5",
        count);
  };
  Checked{waiting(2)}.expect_clean();
  Checked{waiting(3)}.expect(kWait, {"v5 is read", "vmcnt(2)"});
  Checked{"global_load_dword v4, v1, s[4:5]\nglobal_load_dword v4, v1, s[4:5]"}.expect_clean();
  Checked{"global_load_short_d16 v4, v1, s[4:5]\nglobal_load_short_d16_hi v4, v1, s[4:5]"}.expect_clean();
  Checked{"global_load_dword v4, v1, s[4:5]\nds_read_b32 v4, v1"}.expect(kWait, {"v4 is overwritten"});
  Checked{"global_load_dword v4, v1, s[4:5]\nglobal_store_dword v1, v4, s[4:5]"}.expect(kWait, {"v4 is read"});
}

TEST(CheckWaits, AFullCounterProvesThatTheOldestAccessHasFinished) {
  const auto behind = [](std::string_view load, int later) {
    return fmt::format(
        "{0} v4, {1}\n{2}v_mov_b32 v3, v4", load.substr(0, load.find(' ')), load.substr(load.find(' ')),
        repeat(later, fmt::format("{} v5, {}", load.substr(0, load.find(' ')), load.substr(load.find(' ')))));
  };
  Checked{behind("ds_read_b32 v1", 15)}.expect_clean();
  Checked{behind("ds_read_b32 v1", 14)}.expect(kWait, {"lgkmcnt(14)"});
  const std::string load = "buffer_load_dword v1, s[8:11], 0 offen";
  Checked{behind(load, 15), "r9-nano"}.expect_clean();
  Checked{behind(load, 15), "mi50"}.expect(kWait, {"vmcnt(15)"});
  Checked{behind(load, 63), "mi50"}.expect_clean();
}

TEST(CheckWaits, ScalarLoadsSayNothingOfLdsAccesses) {
  Checked{"ds_read_b32 v4, v1\ns_load_dword s20, s[4:5], 0\ns_waitcnt lgkmcnt(1)\nv_mov_b32 v3, v4"}.expect(
      kWait, {"lgkmcnt(0)"});
  Checked{"s_load_dword s20, s[4:5], 0\nds_read_b32 v4, v1\nds_read_b32 v5, v1\ns_waitcnt lgkmcnt(1)\nv_mov_b32 v3, v4"}
      .expect_clean();
}

TEST(CheckWaits, AFlatAccessToLdsNeedsTheLdsCounter) {
  const auto waiting = [](std::string_view counts) {
    return fmt::format(
        "s_mov_b64 s[20:21], src_shared_base\nv_mov_b32 v2, s21\nflat_load_dword v4, v[1:2]\ns_waitcnt {}\n"
        "v_mov_b32 v3, v4",
        counts);
  };
  Checked{waiting("vmcnt(0)")}.expect(kWait, {"lgkmcnt(0)"});
  Checked{waiting("vmcnt(0) lgkmcnt(0)")}.expect_clean();
}

TEST(CheckWaits, OnGfx6AStoreHoldsItsData) {
  const auto then = [](std::string_view wait) {
    return fmt::format("buffer_store_dword v2, v1, s[8:11], 0 offen\n{}\nv_mov_b32 v2, 0", wait);
  };
  Checked{then(""), "hd7970"}.expect(kWait, {"v2 is overwritten", "expcnt(0)"});
  Checked{then("s_waitcnt expcnt(0)"), "hd7970"}.expect_clean();
  Checked{then("s_waitcnt vmcnt(0)"), "hd7970"}.expect_clean();
  Checked{then(""), "r9-290x"}.expect_clean();
}

TEST(CheckWaitStates, EachRuleNeedsExactlyItsSlots) {
  struct Rule {
    std::string_view device;
    std::string_view first;
    std::string_view second;
    int slots;
  };
  const std::string_view wide_store =
      "v_mov_b32 v3, 0\nv_mov_b32 v4, 0\nbuffer_store_dwordx3 v[2:4], v1, s[8:11], 0 offen";
  const std::string_view set_mode = "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0";
  for (const Rule& rule : std::initializer_list<Rule>{
           {"mi50", "v_cmp_eq_u32 vcc, v0, v2", "v_div_fmas_f32 v3, v2, v2, v2", 4},
           {"hd7970", "v_readfirstlane_b32 s20, v2", "v_readlane_b32 s21, v0, s20", 4},
           {"r9-nano", "v_cmp_eq_u32 vcc, v0, v2", "v_mov_b32 v3, src_vccz", 5},
           {"mi50", "v_readfirstlane_b32 s20, v0", "buffer_load_dword v3, v1, s[8:11], s20 offen", 5},
           {"r9-290x", "v_readfirstlane_b32 s20, v0", "buffer_load_dword v3, v1, s[8:11], s20 offen", 0},
           {"hd7970", "v_readfirstlane_b32 s20, v0", "s_load_dword s21, s[4:5], s20", 4},
           {"mi50", "v_readfirstlane_b32 s20, v0", "s_load_dword s21, s[4:5], s20", 0},
           {"mi50", "v_mov_b32 v3, v0", "v_mov_b32_dpp v4, v3 row_shr:1", 2},
           {"mi50", "v_mov_b32 v3, v0", "v_mov_b32_dpp v4, v0 row_shr:1", 0},
           {"mi50", "v_mov_b32 v3, v0", "v_add_u32_dpp v4, v3, v0 row_shr:1 bound_ctrl:0", 2},
           {"mi50", "v_mov_b32 v3, v0", "v_add_u32_dpp v3, v0, v3 row_shr:2 bound_ctrl:0", 0},
           {"r9-nano", "v_mov_b32 v3, v0", "v_mac_f32_dpp v3, v0, v0 row_shr:1", 0},
           {"mi50", "s_mov_b32 m0, 0", "ds_write_addtid_b32 v2", 1},
           {"mi50", "ds_write_b32 v1, v2\ns_mov_b32 m0, 0", "ds_append v3", 0},
           {"mi50", "ds_write_b32 v1, v2\ns_mov_b32 m0, 0", "ds_consume v3", 0},
           {"r9-nano", "v_cmpx_ne_u32 vcc, v0, v2", "v_mov_b32_dpp v4, v0 row_shr:1", 5},
           {"mi50", wide_store, "v_mov_b32 v3, 1", 1},
           {"mi50", "s_mov_b32 m0, 0", "s_movrels_b32 s20, s8", 1},
           {"r9-nano", "s_mov_b32 m0, 0", "s_movrels_b32 s20, s8", 0},
           {"r9-nano", "s_mov_b32 m0, 256", "ds_write_b32 v1, v2 gds", 1},
           {"mi50", set_mode, "s_getreg_b32 s20, hwreg(HW_REG_MODE)", 2},
           {"mi50", set_mode, "s_getreg_b32 s20, hwreg(HW_REG_HW_ID)", 0},
           {"mi50", set_mode, set_mode, 2},
           {"r9-290x", set_mode, set_mode, 1}}) {
    const auto with = [&](const std::string& between) {
      return fmt::format("{}\n{}\n{}", rule.first, between, rule.second);
    };
    Checked{with(rule.slots == 0 ? "" : fmt::format("s_nop {}", rule.slots - 1)), rule.device}.expect_clean();
    if (rule.slots == 0) continue;
    Checked{with(repeat(rule.slots - 1, "s_mov_b32 s24, 0")), rule.device}.expect(
        sim::Defect::kMissingWaitStates, {fmt::format("needed between them: {}", rule.slots), "s_nop 0"});
  }
}

TEST(CheckWaitStates, ARuleHoldsAroundALoop) {
  Checked{
      "s_nop 1\ns_mov_b32 s20, 1\nagain: v_mov_b32_dpp v3, v2 row_shr:1\ns_sub_u32 s20, s20, 1\nv_mov_b32 v2, v0\n"
      "s_cbranch_scc0 again"}
      .expect(sim::Defect::kMissingWaitStates, {"DPP reads a VGPR", "present: 1"});
}

}  // namespace
}  // namespace gcnsim::test
