// One launch on several host threads must give what it gives on one.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <functional>

#include "isa/error.h"
#include "tests/sim/kernel_bench.h"

namespace gcnsim::test {
namespace {

constexpr std::uint32_t kGroupCount = 300;
constexpr std::uint32_t kGroupItems = 128;
constexpr std::uint32_t kItemCount = kGroupCount * kGroupItems;

// Leaves the global id in v1, and four times that in v2.
constexpr std::string_view kFindItem = R"(
    s_lshl_b32 s8, s6, 7
    v_add_u32 v1, s8, v0
    v_lshlrev_b32 v2, 2, v1
)";

struct ThreadedRun {
  std::vector<sim::Statistics> launches;
  std::vector<std::uint32_t> data;
  std::string message;  // of a fault or an overrun
  bool was_shared = false;
};

class HostThreads : public testing::TestWithParam<sim::Mode> {
 protected:
  // Launches it twice, so that the second finds the memory and the L2 that the first has left.
  ThreadedRun run_on(int threads, const std::vector<std::byte>& code) const {
    KernelBench bench(device, code);
    double shared_seconds = 0;
    bench.options.mode = GetParam();
    bench.options.threads = threads;
    bench.options.worth_threads = 0;
    bench.options.shared_seconds = &shared_seconds;
    bench.launch.scratch_bytes = 16;
    bench.launch.lds_bytes = 512;
    for (std::uint32_t item = 0; item < kItemCount; ++item) bench.data(item) = item;
    prepare(bench);
    ThreadedRun run;
    try {
      for (int launch = 0; launch < 2; ++launch) run.launches.push_back(bench.run(kGroupCount, kGroupItems));
      run.message = bench.gpu.memory().first_overrun();
    } catch (const Fault& fault) {
      run.message = fault.what();
    }
    for (std::uint32_t dword = 0; dword < 3 * kItemCount; ++dword) run.data.push_back(bench.data(dword));
    run.was_shared = shared_seconds > 0;
    return run;
  }

  // Returns the run on the most threads.
  ThreadedRun same_on_any_threads(std::string_view source) const {
    const std::vector<std::byte> code = assemble_kernel(device, fmt::format("{}{}", kFindItem, source));
    const ThreadedRun alone = run_on(1, code);
    ThreadedRun run;
    for (const int threads : {2, 3, 16}) {
      run = run_on(threads, code);
      EXPECT_TRUE(run.launches == alone.launches) << threads << " threads";
      EXPECT_TRUE(run.data == alone.data) << threads << " threads";
      EXPECT_EQ(run.message, alone.message) << threads << " threads";
    }
    return run;
  }

  sim::Device device = device_with("mi50");
  std::function<void(KernelBench&)> prepare = [](KernelBench&) {};
};

using RacingGroups = HostThreads;

std::string mode_name(const testing::TestParamInfo<sim::Mode>& mode) {
  return mode.param == sim::Mode::kTimed ? "Timed" : "Functional";
}

INSTANTIATE_TEST_SUITE_P(Modes, HostThreads, testing::Values(sim::Mode::kTimed, sim::Mode::kFunctional), mode_name);
INSTANTIATE_TEST_SUITE_P(Modes, RacingGroups, testing::Values(sim::Mode::kTimed, sim::Mode::kFunctional), mode_name);

// In place, through LDS, a barrier and floats: each item gets twice the value of its group's mirror item.
constexpr std::string_view kMirror = R"(
    global_load_dword v3, v2, s[4:5]
    v_lshlrev_b32 v4, 2, v0
    v_xor_b32 v5, 508, v4
    s_waitcnt vmcnt(0)
    ds_write_b32 v4, v3
    s_waitcnt lgkmcnt(0)
    s_barrier
    ds_read_b32 v3, v5
    s_waitcnt lgkmcnt(0)
    v_cvt_f32_u32 v3, v3
    v_add_f32 v3, v3, v3
    v_cvt_u32_f32 v3, v3
    global_store_dword v2, v3, s[4:5]
)";

TEST_P(HostThreads, ShareIndependentGroupsOnAnyDevice) {
  for (const sim::Device& tried :
       {device_with("mi50"), device_with("mi300x", {"l3.mib=1"}), device_with("vega64", {"l1.requests=3", "cus=9"}),
        device_with("mi50", {"l2.replacement=random", "scheduler=cache-conscious", "l2.latency=20"})}) {
    device = tried;
    const ThreadedRun run = same_on_any_threads(kMirror);
    EXPECT_TRUE(run.was_shared) << device.name;
    for (std::uint32_t item = 0; item < kItemCount; ++item) ASSERT_EQ(run.data[item], 4 * item) << device.name;
  }
}

TEST_P(HostThreads, ShareScatteredStoresThatMeetInEveryLine) {
  const ThreadedRun run = same_on_any_threads(fmt::format(R"(
      v_mul_u32_u24 v3, {}, v0
      v_add_lshl_u32 v3, v3, s6, 2
      global_store_dword v3, v1, s[4:5])",
                                                          kGroupCount));
  EXPECT_TRUE(run.was_shared);
  for (std::uint32_t item = 0; item < kItemCount; ++item)
    ASSERT_EQ(run.data[item % kGroupItems * kGroupCount + item / kGroupItems], item);
}

TEST_P(HostThreads, ShareAtomicsThatCommute) {
  const ThreadedRun run = same_on_any_threads(R"(
      v_lshlrev_b32 v3, 2, v0
      v_mov_b32 v4, 3
      global_atomic_add v3, v4, s[4:5])");
  EXPECT_TRUE(run.was_shared);
  for (std::uint32_t item = 0; item < kGroupItems; ++item) ASSERT_EQ(run.data[item], item + 2 * 3 * kGroupCount);
}

TEST_P(HostThreads, KeepTheOrderOfAtomicsThatDoNotCommute) {
  same_on_any_threads(R"(
      v_mov_b32 v3, 0
      global_atomic_add v3, v1, s[4:5]
      global_atomic_xor v3, v1, s[4:5])");
  same_on_any_threads("v_mov_b32 v3, 0\nglobal_atomic_swap v3, v1, s[4:5]");
}

TEST_P(HostThreads, HandOutAQueuesTicketsInTheSameOrder) {
  const ThreadedRun run = same_on_any_threads(R"(
      v_mov_b32 v3, 0
      v_mov_b32 v4, 1
      global_atomic_add v5, v3, v4, s[4:5] glc
      s_waitcnt vmcnt(0)
      v_lshlrev_b32 v5, 2, v5
      global_store_dword v5, v1, s[4:5] offset:4)");
  EXPECT_EQ(run.data[0], 2 * kItemCount);
}

TEST_P(HostThreads, GrantALockInTheSameOrder) {
  device = device_with("mi50", {"cus=8", "simd.wave_slots=1"});
  const ThreadedRun run = same_on_any_threads(R"(
      s_mov_b64 exec, 1
      v_mov_b32 v3, 0
      v_mov_b32 v4, 1
    take:
      global_atomic_swap v5, v3, v4, s[4:5] glc
      s_waitcnt vmcnt(0)
      v_cmp_ne_u32 vcc, 0, v5
      s_cbranch_vccnz take
      global_load_dword v5, v3, s[4:5] offset:4 glc
      s_waitcnt vmcnt(0)
      global_store_dword v2, v5, s[4:5] offset:8
      v_add_u32 v5, 1, v5
      global_store_dword v3, v5, s[4:5] offset:4
      s_waitcnt vmcnt(0)
      global_store_dword v3, v3, s[4:5])");
  EXPECT_EQ(run.data[1], 1 + 2 * kItemCount / 64);
}

TEST_P(HostThreads, LeaveTheSameInUnwrittenRegistersAndScratch) {
  const ThreadedRun run = same_on_any_threads(R"(
      buffer_load_dword v3, off, s[0:3], s7 offset:4
      s_waitcnt vmcnt(0)
      v_add_u32 v3, v3, v20
      global_store_dword v2, v3, s[4:5]
      v_mov_b32 v20, v1
      buffer_store_dword v1, off, s[0:3], s7 offset:4)");
  EXPECT_TRUE(run.was_shared);
}

TEST_P(HostThreads, ReportTheFaultThatComesFirstOnOne) {
  const ThreadedRun run = same_on_any_threads(R"(
      global_store_dword v2, v2, s[4:5]
      s_cmp_lt_u32 s6, 200
      s_cselect_b32 s5, s5, 0
      global_load_dword v3, v2, s[4:5])");
  EXPECT_THAT(run.message, testing::HasSubstr("load of 4 bytes"));
}

TEST_P(HostThreads, NoteTheOverrunThatComesFirstOnOne) {
  const ThreadedRun run = same_on_any_threads(R"(
      s_cmp_lt_u32 s6, 200
      s_cselect_b32 s9, 0, s8
      v_mov_b32 v3, s9
      ds_read_b32 v3, v3)");
  EXPECT_THAT(run.message, testing::HasSubstr("of LDS is outside"));
}

TEST_P(HostThreads, ReportAnEndlessLoop) {
  device = device_with("mi50", {"cus=8"});
  prepare = [](KernelBench& bench) { bench.options.max_cycles = 30'000; };
  const ThreadedRun run = same_on_any_threads(R"(
      s_cmp_eq_u32 s6, 20
    again:
      s_cbranch_scc1 again)");
  EXPECT_THAT(run.message, testing::HasSubstr("30000 cycles"));
}

TEST_P(RacingGroups, LoseTheSameUpdates) {
  same_on_any_threads(R"(
      v_lshlrev_b32 v3, 2, v0
      global_load_dword v4, v3, s[4:5]
      s_waitcnt vmcnt(0)
      v_mad_u32_u24 v4, v4, 3, v1
      global_store_dword v3, v4, s[4:5])");
}

TEST_P(RacingGroups, SeeTheSameOfTheirNeighbours) {
  for (const std::string_view load : {"global_load_dword v3, v2, s[4:5] offset:2048",
                                      "s_lshl_b32 s9, s8, 2\ns_load_dword s9, s[4:5], s9 offset:2048\ns_waitcnt 0\n"
                                      "v_mov_b32 v3, s9",
                                      "v_xor_b32 v4, 0x7f4, v2\nglobal_load_ubyte v3, v4, s[4:5]"})
    same_on_any_threads(fmt::format("{}\ns_waitcnt 0\nv_add_u32 v3, 7, v3\nglobal_store_dword v2, v3, s[4:5]", load));
}

// The group that is tried first stores nothing, so nobody expects the buffer to change.
TEST_P(RacingGroups, SeeTheSameOfARareStore) {
  same_on_any_threads(fmt::format(R"(
      {}
      v_lshlrev_b32 v4, 2, v0
      global_load_dword v3, v4, s[4:5]
      s_waitcnt vmcnt(0)
      s_bitcmp1_b32 s6, 0
      s_cbranch_scc0 done
      v_mad_u32_u24 v3, v3, 3, v1
      global_store_dword v4, v3, s[4:5]
    done:)",
                                  loop(30, "s_nop 0")));
}

TEST_P(RacingGroups, MayWaitForALaterOneWithPlainLoads) {
  const ThreadedRun run = same_on_any_threads(R"(
      v_mov_b32 v3, 0
      s_cmp_eq_u32 s6, 40
      s_cbranch_scc0 others
      global_store_dword v3, v1, s[4:5]
    others:
      s_cmp_eq_u32 s6, 7
      s_cbranch_scc0 done
    poll:
      buffer_wbinvl1
      global_load_dword v4, v3, s[4:5]
      s_waitcnt vmcnt(0)
      v_cmp_eq_u32 vcc, 0, v4
      s_cbranch_vccnz poll
    done:)");
  EXPECT_EQ(run.message, "");
}

}  // namespace
}  // namespace gcnsim::test
