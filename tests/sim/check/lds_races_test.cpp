#include <fmt/core.h>

#include "tests/sim/check/check_bench.h"

namespace gcnsim::test {
namespace {

constexpr sim::Defect kRace = sim::Defect::kLdsRace;
const std::string kBarrier = "\ns_waitcnt lgkmcnt(0)\ns_barrier\n";
// v3 is the address of the same lane in the other wave, and v4 is 0.
const std::string kAddresses = "v_xor_b32 v3, 256, v1\nv_mov_b32 v4, 0\n";

Checked two_waves(const std::string& source) { return {source, "mi50", 2}; }

TEST(CheckLdsRaces, AReadAndAWriteNeedABarrierEitherWayRound) {
  const std::string write = "ds_write_b32 v1, v0\n";
  const std::string read = "ds_read_b32 v5, v3\n";
  two_waves(kAddresses + write + read)
      .expect(kRace, {"wave 1 writes byte 256 of LDS, which wave 0 reads", "no barrier"});
  two_waves(kAddresses + write + kBarrier + read + "ds_write_b32 v1, v2")
      .expect(kRace, {"ds_read_b32", "ds_write_b32 v1, v2"});
  two_waves(kAddresses + write + kBarrier + read + kBarrier + "ds_write_b32 v1, v2").expect_clean();
  two_waves(kAddresses + write + "v_xor_b32 v3, 4, v1\n" + read).expect_clean();  // lanes of a wave keep in step
}

TEST(CheckLdsRaces, ABarrierDoesNotWaitForAnAccess) {
  two_waves(kAddresses + "ds_write_b32 v1, v0\ns_barrier\nds_read_b32 v5, v3").expect(kRace, {"no s_waitcnt"});
}

TEST(CheckLdsRaces, WritesRaceOnlyOverTheSameBytesAndOnlyIfTheyDiffer) {
  const std::string of_wave = "v_mov_b32 v5, s12\n";
  two_waves(kAddresses + of_wave + "ds_write_b32 v4, v5").expect(kRace, {"wave 1 writes byte 0", "wave 0 writes"});
  two_waves(kAddresses + "ds_write_b32 v4, v2\nds_read_b32 v5, v4").expect_clean();
  two_waves(of_wave + "ds_write_b8 v5, v5\nds_read_u8 v6, v5").expect_clean();
  two_waves(kAddresses + of_wave + "ds_write2_b32 v1, v5, v5 offset1:64").expect(kRace, {"byte 256"});
}

TEST(CheckLdsRaces, AtomicsRaceWithPlainAccessesButNotWithEachOther) {
  const std::string clear = kAddresses + "ds_write_b32 v1, v4\n";
  const std::string add = "ds_add_u32 v4, v2\n";
  two_waves(clear + kBarrier + add + kBarrier + "ds_read_b32 v5, v4").expect_clean();
  two_waves(clear + add).expect(kRace, {"wave 1 updates byte 0"});
  two_waves(clear + kBarrier + add + "ds_read_b32 v5, v4").expect(kRace, {"reads", "updates"});
}

TEST(CheckLdsRaces, ALockOrdersWhatItGuards) {
  const std::string start = kAddresses + "ds_write_b32 v1, v4" + kBarrier + "s_mov_b64 exec, 1\n";
  const std::string lock =
      "spin: ds_cmpst_rtn_b32 v5, v4, v4, v2\ns_waitcnt lgkmcnt(0)\nv_cmp_ne_u32 vcc, 0, v5\ns_cbranch_vccnz spin\n";
  const std::string increment =
      "ds_read_b32 v5, v4 offset:4\ns_waitcnt lgkmcnt(0)\nv_add_u32 v5, 1, v5\nds_write_b32 v4, v5 offset:4\n";
  const std::string unlock = "ds_write_b32 v4, v4\n";
  two_waves(start + lock + increment + unlock).expect_clean();
  EXPECT_EQ(two_waves(start + lock + unlock + increment).report().findings.at(0).defect, kRace);
}

TEST(CheckRanges, WhatTheHardwareDropsIsAWarning) {
  const sim::Defect range = sim::Defect::kOutOfRange;
  Checked{"ds_write_b32 v1, v2 offset:772"}.expect(range, {"at byte 1024 of LDS", "1024 bytes", "lane 63"});
  Checked{"ds_write_b32 v1, v2 offset:768"}.expect_clean();
  Checked{"s_mov_b32 m0, 16\nds_write_b32 v1, v2", "r9-nano"}.expect(range, {"M0", "lane 4"});
  Checked{"buffer_load_dword v3, v1, s[8:11], 0 offen offset:1000"}.expect(range, {"range", "lane 6"});
  Checked{"s_buffer_load_dwordx2 s[20:21], s[8:11], 1020"}.expect(range, {"range"});
  EXPECT_NO_THROW(Checked{"ds_write_b32 v1, v2 offset:1024"}.report().require_no_errors());
}

}  // namespace
}  // namespace gcnsim::test
