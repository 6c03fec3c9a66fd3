// A sampled run knows every group's instructions, so its total is that of a run which executes them all.
#include <gmock/gmock.h>

#include "isa/error.h"
#include "tests/sim/sampling/loops.h"

namespace gcnsim::test {
namespace {

using sim::Mode;
using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::uint32_t kCensusGroups = 8192;

struct CensusBench : KernelBench {
  // `prologue` leaves a number of passes in s10.
  explicit CensusBench(const std::string& prologue, Mode mode = Mode::kSampled)
      : KernelBench(device_with("mi50", {"cus=4"}), prologue + "\n" + busy_loop()) {
    options.mode = mode;
    launch.lds_bytes = 512;
    launch.scratch_bytes = 16;
    for (std::uint32_t group = 0; group < kCensusGroups; ++group) data(group) = group == 5000 ? 900 : 60;
  }
};

void expect_every_group_counted(const std::string& prologue, std::uint32_t items = 64) {
  const sim::Statistics sampled = CensusBench(prologue).run(kCensusGroups, items);
  EXPECT_TRUE(sampled.is_estimate()) << prologue;
  EXPECT_EQ(sampled.instructions, CensusBench(prologue, Mode::kFunctional).run(kCensusGroups, items).instructions)
      << prologue;
}

const std::string kLoadOwnDword = "s_lshl_b32 s12, s6, 2\nv_mov_b32 v1, s12\nglobal_load_dword v2, v1, s[4:5]\n";

TEST(Census, IsNotFooledByGroupsThatDifferOnlyBetweenTheCorners) {
  // Each test comes out the same in the first two groups and the last.
  for (const std::string test :
       {"s_cmp_eq_u32 s6, 5000", "s_cmpk_eq_u32 s6, 5000", "s_sub_u32 s12, s6, 3000\ns_cmp_lt_u32 s12, 10",
        "s_and_b32 s12, s6, 0x300\ns_cmp_eq_u32 s12, 0x100",
        "s_lshl_b32 s12, s6, 24\ns_add_u32 s12, s12, 0x2000000\ns_cmp_lt_i32 s12, 0",
        "s_sub_u32 s12, 8191, s6\ns_mul_i32 s12, s12, s6\ns_cmp_gt_u32 s12, 16000000",
        "s_xor_b32 s12, s6, 0x1388\ns_cmp_lt_u32 s12, 2", "s_bcnt1_i32_b32 s12, s6\ns_cmp_eq_u32 s12, 12",
        "v_lshl_or_b32 v1, s6, 6, v0\nv_cmp_eq_u32 vcc, 320001, v1\ns_cmp_lg_u64 vcc, 0",
        "v_cvt_f32_u32 v1, s6\nv_cmp_eq_f32 vcc, 5000.0, v1\ns_cmp_lg_u64 vcc, 0"})
    expect_every_group_counted(test + "\ns_cselect_b32 s10, 90, 60");
}

TEST(Census, FollowsAValueThatSteersThroughMemory) {
  const std::string steer = "\ns_waitcnt 0\nv_readfirstlane_b32 s10, v3";
  const std::string value = kLoadOwnDword + "s_waitcnt 0\nv_add_u32 v2, 1, v2\n";
  expect_every_group_counted(
      value + "s_mov_b32 m0, -1\nv_lshlrev_b32 v4, 2, v0\nds_write_b32 v4, v2\ns_barrier\nds_read_b32 v3, v4" + steer,
      128);
  expect_every_group_counted(
      value + "buffer_store_dword v2, off, s[0:3], s7 offset:4\nbuffer_load_dword v3, off, s[0:3], s7 offset:4" +
      steer);
  expect_every_group_counted(value + "global_store_dword v1, v2, s[4:5]\nglobal_load_dword v3, v1, s[4:5]" + steer);
}

TEST(Census, FollowsAnIdThroughASpill) {
  expect_every_group_counted(R"(
      v_mov_b32 v2, s6
      buffer_store_dword v2, off, s[0:3], s7 offset:4
      buffer_load_dword v3, off, s[0:3], s7 offset:4
      s_waitcnt 0
      v_readfirstlane_b32 s12, v3
      s_cmp_eq_u32 s12, 5000
      s_cselect_b32 s10, 900, 60)");
}

TEST(Census, FollowsAValueThroughAMisalignedSpill) {
  // The store's upper half lands in the next row of scratch.
  expect_every_group_counted(kLoadOwnDword + R"(
      s_waitcnt 0
      v_lshlrev_b32 v2, 16, v2
      buffer_store_dword v2, off, s[0:3], s7 offset:2
      buffer_load_ushort v3, off, s[0:3], s7 offset:4
      s_waitcnt 0
      v_readfirstlane_b32 s10, v3)");
}

TEST(Census, TakesAnAccessThatStraddlesWideSwizzledElements) {
  const auto run = [](Mode mode) {
    // With elements of 8 bytes, the last lane's last dword is the last of its wave's scratch.
    KernelBench bench(device_with("r9-nano", {"cus=1"}), R"(
        s_andn2_b32 s3, s3, 3 << 19
        s_or_b32 s3, s3, 2 << 19
        buffer_store_dwordx3 v[2:4], off, s[0:3], s7 offset:4)");
    bench.launch.scratch_bytes = 16;
    bench.options.mode = mode;
    return bench.run(4).instructions;
  };
  EXPECT_EQ(run(Mode::kSampled), run(Mode::kFunctional));
}

TEST(Census, AKernelThatReturnsWhereNoCallWasIsTimedInFull) {
  const auto run = [](std::string_view unforeseen) {
    CensusBench bench(fmt::format(R"(
        s_call_b64 s[12:13], skip_one
        s_branch join
        v_mov_b32 v3, 60
        {}
      join:
        s_branch steer
      skip_one:
        s_add_u32 s12, s12, 4
        s_setpc_b64 s[12:13]
      steer:
        buffer_load_dword v2, off, s[0:3], s7
        s_waitcnt 0
        v_readfirstlane_b32 s10, v2
        s_add_u32 s10, s10, 1)",
                                  unforeseen));
    return bench.run(100).sampling->outcome;
  };
  EXPECT_EQ(run("buffer_store_dword v3, off, s[0:3], s7"), sim::Sampling::Outcome::kPathsVary);
  EXPECT_EQ(run(""), sim::Sampling::Outcome::kPathsVary);
}

TEST(Census, ProvesAHugeRegularGridAlike) {
  // Looking at each of these groups would take hours.
  constexpr std::uint32_t kHuge = 1U << 31;
  CensusBench bench("s_cmp_lt_u32 s6, 0x40000000\ns_cselect_b32 s10, 60, 240");
  bench.options.max_cycles.reset();
  EXPECT_EQ(bench.run(kHuge, 1).instructions, std::uint64_t{kHuge} * (4 + 15 * 150));
}

TEST(Census, GroupsThatSteerEachOtherThroughPlainStoresAreTimedInFull) {
  CensusBench bench(kLoadOwnDword +
                    "s_waitcnt 0\nv_readfirstlane_b32 s10, v2\nglobal_store_dword v1, v2, s[4:5] offset:4");
  EXPECT_EQ(bench.run(100).sampling->outcome, sim::Sampling::Outcome::kGroupsCommunicate);
}

TEST(Census, AKernelThatTheClockSteersIsTimedInFull) {
  CensusBench bench("s_memtime s[12:13]\ns_waitcnt 0\ns_and_b32 s10, s12, 63\ns_add_u32 s10, s10, 1");
  EXPECT_EQ(bench.run(100).sampling->outcome, sim::Sampling::Outcome::kGroupsCommunicate);
}

TEST(Census, FindsAFaultInAnyGroup) {
  CensusBench indexed(kLoadOwnDword + "s_waitcnt 0\nglobal_load_dword v3, v2, s[4:5]\ns_mov_b32 s10, 60");
  indexed.data(5000) = KernelBench::kDataBytes;
  EXPECT_THAT([&] { indexed.run(kCensusGroups); },
              ThrowsMessage<Fault>(AllOf(HasSubstr("group (5000, 0, 0)"), HasSubstr("past the end"))));

  CensusBench strided(
      "s_lshl_b32 s12, s6, 16\nv_mov_b32 v1, s12\nglobal_store_dword v1, v1, s[4:5]\ns_mov_b32 s10, 60");
  EXPECT_THAT([&] { strided.run(kCensusGroups); }, ThrowsMessage<Fault>(HasSubstr("group (4096, 0, 0)")));
}

TEST(Census, FindsAHangInAnyGroup) {
  CensusBench bench("s_mov_b32 s10, 60\nstay:\ns_cmp_eq_u32 s6, 5000\ns_cbranch_scc1 stay");
  EXPECT_THAT([&] { bench.run(kCensusGroups); },
              ThrowsMessage<Fault>(AllOf(HasSubstr("endless loop"), HasSubstr("(5000, 0, 0)"))));
}

TEST(Census, RefusesToBeSteeredByIncompleteResults) {
  const auto run = [](const std::string& use) {
    CensusBench bench(kLoadOwnDword + "s_waitcnt 0\n" + use);
    bench.options.incomplete_buffers = {bench.launch.kernarg};
    bench.run(100);
  };
  EXPECT_NO_THROW(run("s_mov_b32 s10, 60"));
  EXPECT_THAT([&] { run("v_readfirstlane_b32 s10, v2"); }, ThrowsMessage<Fault>(HasSubstr("only some of its results")));
}

struct SampledRun {
  sim::Statistics statistics;
  std::string message;  // of a fault or an overrun
};

SampledRun same_sample_on_any_threads(const std::string& prologue) {
  SampledRun alone;
  for (const int threads : {1, 2, 3, 16}) {
    CensusBench bench(prologue);
    double shared_seconds = 0;
    bench.options.threads = threads;
    bench.options.worth_threads = 5000;
    bench.options.shared_seconds = &shared_seconds;
    SampledRun run;
    try {
      run = {bench.run(kCensusGroups), bench.gpu.memory().first_overrun()};
    } catch (const Fault& fault) {
      run.message = fault.what();
    }
    if (threads == 1) alone = run;
    EXPECT_TRUE(run.statistics == alone.statistics) << threads << " threads: " << prologue;
    EXPECT_EQ(run.message, alone.message) << threads << " threads";
    EXPECT_EQ(shared_seconds > 0, threads > 1) << prologue;
  }
  return alone;
}

// The passes come from memory, so that no groups can be proved alike. Only those from 4000 on run `late`.
std::string with_late_groups(const std::string& late) {
  return kLoadOwnDword + "s_waitcnt 0\nv_readfirstlane_b32 s10, v2\ns_cmp_lt_u32 s6, 4000\ns_cbranch_scc1 early\n" +
         late + "\nearly:";
}

TEST(SampledThreads, GiveTheSameEstimateWhateverLaterGroupsTeachTheSlice) {
  const std::string steer = "\ns_waitcnt 0\nv_readfirstlane_b32 s10, v3";
  for (const std::string& late : std::vector<std::string>{
           "v_mul_u32_u24 v3, v0, v2\nv_lshl_add_u32 v3, v3, 4, v1\nglobal_load_dword v3, v3, s[4:5]",
           "s_mov_b32 m0, -1\nv_lshlrev_b32 v4, 2, v0\nds_write_b32 v4, v2\ns_barrier\nds_read_b32 v3, v4" + steer,
           "buffer_store_dword v2, off, s[0:3], s7 offset:4\nbuffer_load_dword v3, off, s[0:3], s7 offset:4" + steer,
           "v_add_u32 v2, 1, v2\nglobal_store_dword v1, v2, s[4:5]\nglobal_load_dword v3, v1, s[4:5]" + steer}) {
    const std::string prologue = with_late_groups(late);
    const sim::Statistics sampled = same_sample_on_any_threads(prologue).statistics;
    EXPECT_TRUE(sampled.is_estimate()) << late;
    EXPECT_EQ(sampled.instructions, CensusBench(prologue, Mode::kFunctional).run(kCensusGroups).instructions) << late;
  }
}

TEST(SampledThreads, ReportTheFirstFaultHangOrOverrun) {
  EXPECT_THAT(same_sample_on_any_threads(with_late_groups("s_mov_b32 s5, 0\nglobal_load_dword v3, v1, s[4:5]")).message,
              HasSubstr("group (4000, 0, 0)"));
  EXPECT_THAT(same_sample_on_any_threads(with_late_groups("stay:\ns_cmp_gt_u32 s6, 4100\ns_cbranch_scc1 stay")).message,
              AllOf(HasSubstr("endless loop"), HasSubstr("(4101, 0, 0)")));
  EXPECT_THAT(same_sample_on_any_threads(with_late_groups("s_mov_b32 m0, -1\nds_read_b32 v3, v1")).message,
              HasSubstr("of LDS is outside"));
}

}  // namespace
}  // namespace gcnsim::test
