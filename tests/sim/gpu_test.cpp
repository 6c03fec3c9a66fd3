#include <fmt/format.h>
#include <gmock/gmock.h>

#include "isa/error.h"
#include "tests/sim/kernel_bench.h"

namespace gcnsim::test {
namespace {

using sim::Mode;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Gpu, GroupsMayWaitForLaterOnes) {
  constexpr std::string_view kGridBarrier = R"(
      s_mov_b64 exec, 1
      v_mov_b32 v2, 1
      global_atomic_add v0, v2, s[4:5]
    spin:
      global_load_dword v1, v0, s[4:5] glc
      s_waitcnt vmcnt(0)
      v_cmp_eq_u32 vcc, 20, v1
      s_cbranch_vccz spin
      global_atomic_add v0, v1, s[4:5] offset:4)";
  for (const Mode mode : {Mode::kTimed, Mode::kFunctional}) {
    KernelBench bench(device_with("mi50"), kGridBarrier);
    bench.options.mode = mode;
    bench.run(20);
    EXPECT_EQ(bench.data(1), 20 * 20);
  }
}

TEST(Gpu, WavePollingLdsSeesTheFlagSoonAfterItIsSet) {
  KernelBench bench(device_with("mi50"), R"(
      v_readfirstlane_b32 s10, v0
      v_mov_b32 v1, 0
      s_cmp_eq_u32 s10, 0
      s_cbranch_scc1 poll
      s_sleep 30
      ds_write_b32 v1, v0
    poll:
      ds_read_b32 v2, v1
      s_waitcnt lgkmcnt(0)
      v_cmp_eq_u32 vcc, 0, v2
      s_cbranch_vccnz poll)");
  bench.launch.lds_bytes = 4;
  Timeline timeline;
  bench.options.observer = &timeline;
  bench.run(1, 128);
  const sim::Cycle set_at = timeline.issues(isa::Cost::kLdsWrite).front().start;
  EXPECT_GT(timeline.issues(isa::Cost::kEnd).front().start, set_at);
  EXPECT_LT(timeline.issues(isa::Cost::kEnd).back().start, set_at + 400);
}

TEST(Gpu, WavesNeverShareScratchEvenWhenALaterLaunchNeedsMore) {
  // Each item fills data[0] bytes of scratch with its id, sleeps, and counts in data[1] the dwords that kept it.
  constexpr std::string_view kFillAndCheck = R"(
      s_load_dword s10, s[4:5], 0
      v_lshl_or_b32 v1, s6, 8, v0
      v_mov_b32 v2, 0
      v_mov_b32 v4, 0
      s_waitcnt lgkmcnt(0)
    fill:
      buffer_store_dword v1, v2, s[0:3], s7 offen
      v_add_u32 v2, 4, v2
      v_cmp_eq_u32 vcc, s10, v2
      s_cbranch_vccz fill
      s_sleep 20
      s_barrier
    check:
      v_add_u32 v2, -4, v2
      buffer_load_dword v3, v2, s[0:3], s7 offen
      s_waitcnt vmcnt(0)
      v_cmp_eq_u32 vcc, v1, v3
      v_addc_co_u32 v4, vcc, 0, v4, vcc
      v_cmp_eq_u32 vcc, 0, v2
      s_cbranch_vccz check
      global_atomic_add v2, v4, s[4:5] offset:4)";
  for (const Mode mode : {Mode::kTimed, Mode::kFunctional}) {
    KernelBench bench(device_with("mi50", {"cus=3"}), kFillAndCheck);
    bench.options.mode = mode;
    for (const std::uint32_t bytes : {4, 20, 200, 8}) {
      bench.data(0) = bench.launch.scratch_bytes = bytes;
      bench.data(1) = 0;
      bench.run(70, 192);
      EXPECT_EQ(bench.data(1), 70 * 192 * bytes / 4);
    }
  }
}

TEST(Gpu, PartialGroupRunsOnlyItsOwnItems) {
  KernelBench bench(device_with("mi50"), "v_mov_b32 v1, 0\nv_mov_b32 v2, 1\nglobal_atomic_add v1, v2, s[4:5]");
  bench.launch.global = {50, 7, 3};
  bench.launch.local = {16, 4, 2};
  EXPECT_EQ(bench.gpu.run(bench.launch).counters.groups, 4 * 2 * 2);
  EXPECT_EQ(bench.data(0), 50 * 7 * 3);
}

TEST(Gpu, FaultNamesTheWaveAndTheInstruction) {
  for (const Mode mode : {Mode::kTimed, Mode::kFunctional}) {
    KernelBench bench(device_with("mi50"),
                      "s_lshl_b32 s10, s6, 27\nv_mov_b32 v1, s10\nglobal_load_dword v2, v1, s[4:5]");
    bench.options.mode = mode;
    EXPECT_THAT([&] { bench.run(3); },
                ThrowsMessage<Fault>(testing::AllOf(HasSubstr("group (2, 0, 0), wave 0"),
                                                    HasSubstr("0x8: global_load_dword v2, v1, s[4:5]"))));
    EXPECT_EQ(bench.run(2).counters.groups, 2) << "the device survives a fault";
  }
}

TEST(Gpu, WatchdogStopsAnEndlessLoop) {
  for (const Mode mode : {Mode::kTimed, Mode::kFunctional}) {
    KernelBench bench(device_with("mi50"), "forever: s_branch forever");
    bench.options = {.mode = mode, .max_cycles = 100'000};
    EXPECT_THAT([&] { bench.run(); },
                ThrowsMessage<Fault>(testing::AllOf(HasSubstr("100000 cycles"), HasSubstr("s_branch"))));
  }
}

TEST(Gpu, GivesTheHostItsFloatModeBack) {
  KernelBench bench(device_with("mi50"), "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 8), 3\nv_add_f32 v1, v1, v1");
  const auto host_is_unchanged = [] {
    const volatile float smallest = 0x1p-149F;
    const volatile float one = 1;
    return smallest * one != 0 && one + 0x1.8p-24F > 1;
  };
  bench.options.progress = [&](std::uint64_t, std::uint64_t) { EXPECT_TRUE(host_is_unchanged()); };
  bench.run();
  EXPECT_TRUE(host_is_unchanged());
}

}  // namespace
}  // namespace gcnsim::test
