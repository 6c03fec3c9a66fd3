// Each policy on a case that is small enough to work out by hand.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/sim/kernel_bench.h"

namespace gcnsim::test {
namespace {

using testing::ElementsAre;

sim::Device scheduled_by(const std::string& scheduler) {
  return device_with("mi50", {"cus=1", "two_level.waves=2", "scheduler=" + scheduler});
}

std::string reciprocals(int count) { return repeat(count, "v_rcp_f32 v1, v1"); }

TEST(Scheduler, OldestFinishesOneWaveAndRoundRobinAlternates) {
  EXPECT_THAT(winners(scheduled_by("oldest"), 8, "", reciprocals(4)), ElementsAre(0, 0, 0, 0, 4, 4, 4, 4));
  EXPECT_THAT(winners(scheduled_by("round-robin"), 8, "", reciprocals(4)), ElementsAre(0, 4, 0, 4, 0, 4, 0, 4));
}

TEST(Scheduler, GreedyWaveKeepsTheUnitWhenAnOlderOneWakes) {
  // At its s_nop a wave misses one chance of the ALU.
  const std::string body = reciprocals(2) + "s_nop 0\n" + reciprocals(2);
  EXPECT_THAT(winners(scheduled_by("oldest"), 8, "", body), ElementsAre(0, 0, 4, 0, 0, 4, 4, 4));
  EXPECT_THAT(winners(scheduled_by("greedy-then-oldest"), 8, "", body), ElementsAre(0, 0, 4, 4, 0, 0, 4, 4));
}

TEST(Scheduler, TwoLevelAlternatesWithinATeamUntilItStalls) {
  const std::string body = reciprocals(2) + "s_barrier";
  EXPECT_THAT(winners(scheduled_by("round-robin"), 16, "", body), ElementsAre(0, 4, 8, 12, 0, 4, 8, 12));
  EXPECT_THAT(winners(scheduled_by("two-level"), 16, "", body), ElementsAre(0, 4, 0, 4, 8, 12, 8, 12));
}

// Each of a CU's 40 waves reads 2 KiB of its own in every pass, `stride` bytes on from the last.
sim::Statistics read_in_passes(const std::string& scheduler, int stride) {
  KernelBench bench(
      scheduled_by(scheduler),
      "v_lshl_or_b32 v1, s6, 8, v0\nv_lshlrev_b32 v1, 5, v1\n" +
          loop(200, fmt::format("global_load_dword v2, v1, s[4:5]\nv_add_u32 v1, {}, v1\ns_waitcnt vmcnt(0)", stride)));
  return bench.run(10, 256);
}

double l1_hit_rate(const sim::Statistics& run) {
  return 1.0 * run.counters.l1_hits / (run.counters.l1_hits + run.counters.l1_misses);
}

TEST(Scheduler, ThrottlingEndsThrashing) {
  // All the waves' lines are five times the L1, so each is gone before its next use. Eight waves' lines fit.
  const sim::Statistics thrashing = read_in_passes("oldest", 0);
  const sim::Statistics throttled = read_in_passes("cache-conscious", 0);
  EXPECT_LT(l1_hit_rate(thrashing), 0.25);
  EXPECT_GT(l1_hit_rate(throttled), 0.75);
  EXPECT_EQ(throttled.main_stall(), sim::Stall::kThrottled);
}

TEST(Scheduler, ThrottlingLeavesAStreamAlone) {
  constexpr int kBytesInAPass = 40 * 2048;
  EXPECT_EQ(read_in_passes("cache-conscious", kBytesInAPass), read_in_passes("oldest", kBytesInAPass));
}

// Two engines of two CUs, each with room for two groups. `prologue` lets some groups end before the next comes.
std::vector<int> cus_of_groups(const std::string& placement, std::string_view prologue) {
  constexpr std::uint32_t kGroups = 7;
  constexpr std::uint32_t kWaves = 16;
  KernelBench bench(
      device_with("mi50", {"cus=4", "shader_engines=2", "dispatch.group_cycles=2000", "placement=" + placement}),
      fmt::format("{}\n{}done:", prologue, repeat(3, "s_sleep 127")));
  Timeline timeline;
  bench.options.observer = &timeline;
  bench.run(kGroups, kWaves * 64);
  std::vector<int> cus(kGroups);
  for (const Timeline::Entry& entry : timeline.entries) cus[entry.wave.number / kWaves] = entry.wave.cu;
  return cus;
}

TEST(Placement, RotationSpreadsGroupsAndFillFirstPacksThem) {
  EXPECT_THAT(cus_of_groups("rotation", ""), ElementsAre(0, 2, 1, 3, 0, 2, 1));
  EXPECT_THAT(cus_of_groups("fill-first", ""), ElementsAre(0, 0, 1, 1, 2, 2, 3));
}

TEST(Placement, LeastLoadedPassesOverABusyCu) {
  constexpr std::string_view kOnlyTheFirstLasts = "s_cmp_lg_u32 s6, 0\ns_cbranch_scc1 done";
  EXPECT_THAT(cus_of_groups("rotation", kOnlyTheFirstLasts), ElementsAre(0, 2, 1, 3, 0, 2, 1));
  EXPECT_THAT(cus_of_groups("least-loaded", kOnlyTheFirstLasts), ElementsAre(0, 2, 1, 3, 2, 1, 3));
}

// Both caches have four ways, and lines that are 4 KiB apart share a set, in which there is no code.
sim::Counters read_one_set(std::vector<std::string> settings, int passes, std::string_view body) {
  settings.insert(settings.end(), {"l2.slices=1", "l2.slice_kib=16", "l2.ways=4"});
  KernelBench bench(device_with("mi50", settings), "v_mov_b32 v1, 2048\nv_mov_b32 v2, 2048\n" + loop(passes, body));
  return bench.run().counters;
}

std::string read_next_line(std::string_view flags) {
  return fmt::format("v_add_u32 v2, 4096, v2\nglobal_load_dword v3, v2, s[4:5] {}\n", flags);
}

TEST(Replacement, FifoLosesAHotLineThatLruKeeps) {
  // Every fourth new line pushes it out, so it misses in passes 1, 5, 9 and 13.
  const auto counters = [](const std::string& setting, std::string_view flags) {
    return read_one_set({setting}, 16,
                        fmt::format("global_load_dword v3, v1, s[4:5] {}\n{}", flags, read_next_line(flags)));
  };
  EXPECT_EQ(counters("l1.replacement=lru", "").l1_misses, 16 + 1);
  EXPECT_EQ(counters("l1.replacement=fifo", "").l1_misses, 16 + 4);
  EXPECT_EQ(counters("l2.replacement=fifo", "").l1_misses, 16 + 1);
  EXPECT_EQ(counters("l2.replacement=fifo", "glc").l2_misses, counters("l2.replacement=lru", "glc").l2_misses + 3);
}

TEST(Replacement, RandomKeepsPartOfALoopThatIsOneLineTooLong) {
  const auto misses = [](int lines, const std::vector<std::string>& settings) {
    return read_one_set(settings, 1000, "v_mov_b32 v2, v1\n" + repeat(lines, read_next_line(""))).l1_misses;
  };
  EXPECT_EQ(misses(5, {"l1.replacement=lru"}), 5000);
  EXPECT_EQ(misses(5, {"l1.replacement=fifo"}), 5000);
  // The line that leaves is needed 1, 2, 3 or 4 reads later, so one read in 2.5 misses.
  EXPECT_NEAR(misses(5, {"l1.replacement=random"}), 2000, 80);
  EXPECT_NE(misses(5, {"l1.replacement=random"}), misses(5, {"l1.replacement=random", "policy.seed=2"}));
  EXPECT_EQ(misses(4, {"l1.replacement=random"}), 4);
}

}  // namespace
}  // namespace gcnsim::test
