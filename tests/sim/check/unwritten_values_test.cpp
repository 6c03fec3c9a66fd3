#include "tests/sim/check/check_bench.h"

namespace gcnsim::test {
namespace {

constexpr sim::Defect kUnwritten = sim::Defect::kUnwrittenValue;
const std::string kStoreV3 = "\ns_waitcnt 0\nglobal_store_dword v1, v3, s[4:5]";

TEST(CheckUnwritten, ARegisterIsFollowedToWhereItMatters) {
  Checked{kStoreV3}.expect(kUnwritten, {"v3 is read but was never written", "stored"});
  Checked{"v_add_u32 v4, v9, v2\nv_mul_lo_u32 v3, v4, v2" + kStoreV3}.expect(
      kUnwritten, {"v9 is read", "v_add_u32_e32 v4, v9, v2", "it matters in", "global_store_dword"});
  Checked{"v_mov_b32 v3, s20" + kStoreV3}.expect(kUnwritten, {"s20 is read"});
  Checked{"v_cndmask_b32 v3, v0, v2, vcc" + kStoreV3}.expect(kUnwritten, {"vcc_lo is read"});
  Checked{"global_load_dword v3, v9, s[4:5]"}.expect(kUnwritten, {"v9 is read", "an address"});
  Checked{"global_atomic_add v1, v9, s[4:5]"}.expect(kUnwritten, {"v9 is read", "atomic"});
  Checked{"s_cmp_eq_u32 s20, 0\ns_cbranch_scc1 out\ns_nop 0\nout:"}.expect(kUnwritten,
                                                                           {"s20 is read", "where the wave goes"});
  Checked{"v_cmpx_eq_u32 vcc, 0, v9"}.expect(kUnwritten, {"v9 is read", "which lanes"});
}

TEST(CheckUnwritten, LanesCountOneByOne) {
  const std::string half = "s_mov_b32 exec_hi, 0\nv_mov_b32 v3, 1\n";
  Checked{half + kStoreV3}.expect_clean();
  Checked{half + "s_mov_b32 exec_hi, -1" + kStoreV3}.expect(kUnwritten, {"v3 is read", "lane 32"});
  const std::string spill = "v_writelane_b32 v9, s8, 5\n";
  Checked{spill + "v_readlane_b32 s20, v9, 5\nv_mov_b32 v3, s20" + kStoreV3}.expect_clean();
  Checked{spill + "v_readlane_b32 s20, v9, 6\nv_mov_b32 v3, s20" + kStoreV3}.expect(kUnwritten, {"v9 is read"});
}

TEST(CheckUnwritten, WhatIsThrownAwayIsNoDefect) {
  Checked{"v_cmp_eq_u32 vcc, v0, v0\nv_cndmask_b32 v3, v9, v2, vcc" + kStoreV3}.expect_clean();
  Checked{"s_andn2_b64 s[20:21], s[20:21], exec\nv_cndmask_b32 v3, v0, v2, s[20:21]" + kStoreV3}.expect_clean();
  Checked{"v_lshlrev_b32 v4, 8, v9\nv_or_b32 v3, v4, v2\nglobal_store_byte v1, v3, s[4:5]"}.expect_clean();
  Checked{"buffer_store_dword v9, off, s[0:3], 0\nbuffer_load_dword v9, off, s[0:3], 0"}.expect_clean();
  Checked{"ds_read_b32 v3, v1"}.expect_clean();
}

TEST(CheckUnwritten, LdsAndScratchStartUnwritten) {
  const std::string write = "ds_write_b32 v1, v2\n";
  Checked{write + "ds_read_b32 v3, v1" + kStoreV3}.expect_clean();
  Checked{write + "ds_read_b32 v3, v1 offset:4" + kStoreV3}.expect(kUnwritten,
                                                                   {"byte 256 of LDS", "ds_read_b32", "lane 63"});
  Checked{"ds_add_u32 v1, v2\nds_read_b32 v3, v1" + kStoreV3}.expect(kUnwritten, {"byte 0 of LDS"});
  const std::string spill = "buffer_store_dword v2, off, s[0:3], 0 offset:4\n";
  Checked{spill + "buffer_load_dword v3, off, s[0:3], 0 offset:4" + kStoreV3}.expect_clean();
  Checked{spill + "buffer_load_dword v3, off, s[0:3], 0 offset:8" + kStoreV3}.expect(kUnwritten, {"private memory"});
}

TEST(CheckUnwritten, AnOriginSurvivesASpillAndLds) {
  Checked{"buffer_store_dword v9, off, s[0:3], 0\nbuffer_load_dword v3, off, s[0:3], 0" + kStoreV3}.expect(
      kUnwritten, {"v9 is read"});
  Checked{"ds_write_b32 v1, v9\nds_read_b32 v3, v1" + kStoreV3}.expect(kUnwritten, {"v9 is read"});
}

TEST(CheckUnwritten, PaddingIsAtMostAWarning) {
  const std::string three = "v_mov_b32 v3, 0\nv_mov_b32 v4, 0\n";
  Checked{three + "global_store_dwordx4 v1, v[2:5], s[4:5]"}.expect_clean();
  Checked{"global_store_dwordx2 v1, v[2:3], s[4:5]"}.expect(sim::Defect::kUnwrittenPadding, {"v3 is read"});
  Checked{three + "v_add_u32 v5, v9, v2\nglobal_store_dwordx4 v1, v[2:5], s[4:5]"}.expect(kUnwritten, {"v9 is read"});
}

TEST(CheckUnwritten, AWildRegisterIndexIsAWarningIfItsResultIsUsed) {
  const auto choosing = [](const std::string& mask) {
    return "s_mov_b32 m0, 100\nv_movrels_b32 v4, v2\ns_mov_b64 vcc, " + mask +
           "\nv_cndmask_b32 v3, v2, v4, vcc\nbuffer_store_dword v3, v1, s[8:11], 0 offen";
  };
  Checked{choosing("0"), "r9-nano"}.expect_clean();
  Checked{choosing("4"), "r9-nano"}.expect(sim::Defect::kOutOfRange, {"index in M0", "v_movrels_b32", "lane 2"});
}

TEST(CheckUnwritten, AFaultComesWithItsLikelyCause) {
  EXPECT_THAT([] { Checked{"global_load_dword v3, v[8:9], off"}.report(); },
              testing::ThrowsMessage<Fault>(testing::HasSubstr("v8 is read but was never written")));
}

}  // namespace
}  // namespace gcnsim::test
