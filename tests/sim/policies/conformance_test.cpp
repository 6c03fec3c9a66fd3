// What must hold under every policy of every kind. A new one is tested here by being registered.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <bit>
#include <limits>
#include <map>
#include <numeric>
#include <random>

#include "sim/policies/plugin.h"
#include "tests/sim/kernel_bench.h"

namespace gcnsim::test {
namespace {

using sim::Mode;

// As unhelpful as the interface allows.
struct Obstructive final : sim::SchedulingPolicy {
  int pick(const sim::Candidates& candidates) override {
    return static_cast<int>(std::bit_width(candidates.ready)) - 1;
  }
  sim::Cycle hold_load(int /*wave*/, sim::Cycle /*now*/) override { return std::numeric_limits<sim::Cycle>::max(); }
};
const bool kObstructiveRegistered = sim::register_policy<Obstructive>("obstructive");

// Picks the wave whose rank is one less than the seed, ready or not.
struct Faulty final : sim::SchedulingPolicy {
  explicit Faulty(const sim::Device& device) : wave(device.policy_seed - 1) {}
  int pick(const sim::Candidates& /*candidates*/) override { return wave; }
  int wave;
};
const bool kFaultyRegistered = sim::register_policy<Faulty>("faulty");

// Counts what it sees, so that the suite compares that too.
const sim::DeclaredCounter kSeenIssues =
    sim::declare_counter({"seen_issues", "instructions", "By the test's observer"});
const sim::DeclaredCounter kSeenLines = sim::declare_counter({"seen_lines", "lines", "Loaded from L1, likewise"});
const sim::DeclaredCounter kSeenBlocks = sim::declare_counter({"seen_blocks", "waves", "Given VGPRs, likewise"});
struct Counting final : sim::EventObserver {
  void issued(const sim::IssueEvent& /*event*/) override { add_to(kSeenIssues); }
  void accessed(const sim::AccessEvent& event) override {
    if (event.level == sim::MemoryLevel::kL1 && event.access.kind == sim::AccessKind::kLoad) add_to(kSeenLines);
  }
  void allocated(const sim::AllocationEvent& event) override {
    if (event.storage == sim::Storage::kVgprs && !event.blocks.empty()) add_to(kSeenBlocks);
  }
};
const bool kCountingRegistered = sim::register_policy<Counting>("counting");

// Calls `check` with the default device, and with each other alternative of each choice. The device is small, so that
// groups queue for its CUs and lines for its caches.
template <typename Check>
void for_every_policy(Check check) {
  const sim::Device usual =
      device_with("mi50", {"cus=2", "l1.kib=2", "l2.slices=1", "l2.slice_kib=8", "policy.hold_limit=301",
                           "two_level.waves=3", "dispatch.throttle_groups=2", "simd.vgprs=128"});
  check(usual);
  for (const sim::Choice& choice : sim::choices()) {
    for (const std::string& name : choice.names()) {
      if (name == usual.*choice.field || name.starts_with("faulty")) continue;
      SCOPED_TRACE(fmt::format("{}={}", choice.key, name));
      sim::Device device = usual;
      device.*choice.field = name;
      check(device);
    }
  }
}

// A loop of instructions for every unit, whose addresses and control flow no race can change.
std::string random_kernel(std::mt19937& random) {
  constexpr std::array kLines{"v_add_f32 v2, v2, v3",
                              "v_mad_f32 v2, v2, v3, v2",
                              "v_rcp_f32 v3, v2",
                              "s_add_u32 s10, s10, 1",
                              "ds_read_b32 v4, v1",
                              "ds_write_b64 v1, v[2:3]",
                              "global_load_dword v5, v1, s[4:5]",
                              "global_store_dword v1, v5, s[4:5]",
                              "global_atomic_add v1, v2, s[4:5]",
                              "buffer_store_dword v2, off, s[0:3], s7",
                              "buffer_load_dword v6, off, s[0:3], s7",
                              "s_load_dwordx2 s[12:13], s[4:5], 0x100",
                              "s_waitcnt vmcnt(1)",
                              "s_waitcnt lgkmcnt(0)",
                              "s_barrier",
                              "s_nop 2",
                              "s_sleep 1",
                              "s_setprio 1",
                              "s_setprio 0",
                              "s_branch 1\ns_nop 0",
                              "buffer_wbinvl1",
                              "v_lshlrev_b32 v1, 3, v0",
                              "v_lshlrev_b32 v1, 6, v0"};
  std::string body;
  for (int i = 0; i < 40; ++i) body += fmt::format("{}\n", kLines[random() % kLines.size()]);
  return "v_mov_b32 v1, 0\n" + loop(3, body);
}

sim::Statistics expect_exact_accounts(const sim::Device& device, const std::vector<std::byte>& code,
                                      std::uint32_t items) {
  const auto run = [&](const sim::RunOptions& options) {
    KernelBench bench(device, code);
    bench.launch.lds_bytes = 8192;
    bench.launch.scratch_bytes = 4;
    bench.options = options;
    return bench.run(24, items);
  };
  const sim::Statistics quick = run({});
  Timeline timeline;
  EXPECT_EQ(quick, run({}));
  EXPECT_EQ(quick, run({.skip_idle_time = false}));
  EXPECT_EQ(quick, run({.run_ahead = false}));
  EXPECT_EQ(quick, run({.counts_room = false}));
  EXPECT_EQ(quick, run({.observer = &timeline}));
  EXPECT_EQ(quick.instructions, run({.mode = Mode::kFunctional}).instructions);
  EXPECT_EQ(std::reduce(quick.stalls.begin(), quick.stalls.end()), quick.wave_cycles);

  std::map<std::uint64_t, sim::Cycle> charged_until;
  sim::Cycle total = 0;
  int gaps = 0;
  for (const Timeline::Entry& entry : timeline.entries) {
    sim::Cycle& until = charged_until.try_emplace(entry.wave.number, entry.start).first->second;
    gaps += entry.start != until ? 1 : 0;
    until = entry.start + entry.cycles;
    total += entry.cycles;
  }
  EXPECT_EQ(gaps, 0);
  EXPECT_EQ(total, quick.wave_cycles);
  return quick;
}

TEST(EveryPolicy, ShortcutsChangeNoCounterAndEveryCycleIsCharged) {
  std::mt19937 random(1);
  std::array<std::vector<std::byte>, 12> kernels;
  std::array<std::uint32_t, kernels.size()> items{};
  for (auto& code : kernels) code = assemble_kernel(device_with("mi50"), random_kernel(random));
  for (std::uint32_t& count : items) count = 1 + random() % 300;
  for_every_policy([&](sim::Device device) {
    sim::Cycle throttled = 0;
    for (int round = 0; round < std::ssize(kernels); ++round) {
      SCOPED_TRACE(round);
      device.cus = 1 + round % 5;
      device.cu_simds = 1 << round % 4;
      throttled += expect_exact_accounts(device, kernels[round], items[round]).stall(sim::Stall::kThrottled);
    }
    // Or the rounds would show nothing about holds.
    if (device.scheduler == "cache-conscious" || device.scheduler == "obstructive") {
      EXPECT_GT(throttled, 0);
    }
  });
}

TEST(EveryPolicy, WavesExchangeTheRightValuesAcrossBarriers) {
  constexpr std::uint32_t kGroups = 24;
  constexpr std::uint32_t kItems = 256;
  constexpr int kPasses = 4;
  constexpr std::uint32_t kDwordsPerItem = 4;
  // In each pass an item adds its input to its sum, and hands the sum to the item one wave before it.
  const std::string source = R"(
      v_lshl_or_b32 v1, s6, 8, v0
      v_lshlrev_b32 v1, 4, v1
      v_lshlrev_b32 v2, 2, v0
      v_add_u32 v3, 256, v2
      v_and_b32 v3, 1023, v3
      v_mov_b32 v4, 0
      )" + loop(kPasses, R"(
      global_load_dword v5, v1, s[4:5]
      s_waitcnt vmcnt(0)
      v_add_u32 v4, v4, v5
      ds_write_b32 v2, v4
      s_waitcnt lgkmcnt(0)
      s_barrier
      ds_read_b32 v4, v3
      s_waitcnt lgkmcnt(0)
      s_barrier)") + "global_store_dword v1, v4, s[4:5] offset:4";
  const auto input = [](std::uint32_t item) { return item * item + 1; };
  for_every_policy([&](const sim::Device& device) {
    KernelBench bench(device, source);
    bench.launch.lds_bytes = 4 * kItems;
    for (std::uint32_t item = 0; item < kGroups * kItems; ++item) bench.data(item * kDwordsPerItem) = input(item);
    bench.run(kGroups, kItems);
    for (std::uint32_t item = 0; item < kGroups * kItems; ++item) {
      std::uint32_t sum = 0;
      for (int pass = 1; pass <= kPasses; ++pass) sum += input(item - item % kItems + (item + 64 * pass) % kItems);
      ASSERT_EQ(bench.data(item * kDwordsPerItem + 1), sum) << item;
    }
  });
}

TEST(EveryPolicy, SpinLockSerialisesItsCriticalSection) {
  constexpr std::string_view kLockedIncrement = R"(
      s_mov_b64 exec, 1
      v_mov_b32 v2, 1
    spin:
      global_atomic_swap v1, v0, v2, s[4:5] glc
      s_waitcnt vmcnt(0)
      v_cmp_eq_u32 vcc, 0, v1
      s_cbranch_vccz spin
      global_load_dword v3, v0, s[4:5] offset:256 glc
      s_sleep 16
      s_waitcnt vmcnt(0)
      v_add_u32 v3, 1, v3
      global_store_dword v0, v3, s[4:5] offset:256
      s_waitcnt vmcnt(0)
      global_store_dword v0, v0, s[4:5])";
  for_every_policy([&](const sim::Device& device) {
    KernelBench bench(device, kLockedIncrement);
    EXPECT_GT(bench.run(100).cycles, 100 * 16 * 64);
    EXPECT_EQ(bench.data(64), 100);
  });
}

// The older waves thrash L1 for as long as they wait, which gives a throttle every reason to hold the youngest back.
TEST(EveryPolicy, OlderWavesMayWaitForAYoungerOnesLoad) {
  constexpr std::string_view kWaitForLastWave = R"(
      v_lshlrev_b32 v1, 6, v0
      v_mov_b32 v2, 0
      v_readfirstlane_b32 s10, v0
      s_cmpk_lt_u32 s10, 448
      s_cbranch_scc1 spin
      s_sleep 100
      global_load_dword v3, v2, s[4:5] offset:4
      s_waitcnt vmcnt(0)
      global_store_dword v2, v3, s[4:5]
    spin:
      global_load_dword v4, v1, s[4:5] offset:64
      global_load_dword v3, v2, s[4:5] glc
      s_waitcnt vmcnt(0)
      v_cmp_eq_u32 vcc, 7, v3
      s_cbranch_vccz spin
      global_store_dword v2, v3, s[4:5] offset:8)";
  for_every_policy([&](const sim::Device& device) {
    KernelBench bench(device, kWaitForLastWave);
    bench.options.max_cycles = 200'000;
    bench.data(1) = 7;
    bench.run(1, 8 * 64);
    EXPECT_EQ(bench.data(2), 7);
  });
}

TEST(EveryPolicy, PriorityOutranksThePick) {
  constexpr std::string_view kRaiseOneWave = R"(
      v_readfirstlane_b32 s10, v0
      s_cmpk_eq_u32 s10, 256
      s_cbranch_scc0 low
      s_setprio 2
    low:)";
  for_every_policy([&](sim::Device device) {
    device.register_file_latency = 0;  // or the wave would not be ready for its next turn
    const std::vector<std::uint64_t> order = winners(device, 12, kRaiseOneWave, repeat(3, "v_rcp_f32 v1, v1"));
    ASSERT_EQ(order.size(), 9);
    EXPECT_THAT(std::span(order).first(3), testing::ElementsAre(4, 4, 4));
  });
}

TEST(PolicyContract, EachLoadIsHeldForTheLimitAtMostAndNoStoreIs) {
  KernelBench bench(device_with("mi50", {"scheduler=obstructive", "policy.hold_limit=400"}),
                    repeat(3, "global_load_dword v1, v0, s[4:5]\nglobal_store_dword v0, v0, s[4:5]"));
  EXPECT_EQ(bench.run().stall(sim::Stall::kThrottled), 3 * 400);
}

TEST(PolicyContract, PickingAWaveThatIsNotReadyIsAnError) {
  // Before the first wave, resident and yet not always ready, and beyond the last.
  for (const int wave : {-1, 0, 2, 64}) {
    KernelBench bench(device_with("mi50", {"scheduler=faulty", fmt::format("policy.seed={}", wave + 1)}),
                      "v_mov_b32 v1, 0\ns_barrier");
    EXPECT_THAT([&] { bench.run(1, 8 * 64); }, testing::ThrowsMessage<std::logic_error>(testing::HasSubstr(fmt::format(
                                                   "scheduler 'faulty' picked wave {}, which is not ready", wave))));
  }
}

TEST(PolicyContract, AnObserverSeesEverythingAndChangesNothing) {
  const std::string source =
      "v_lshlrev_b32 v1, 4, v0\n" + loop(5, "global_load_dword v2, v1, s[4:5]\ns_waitcnt vmcnt(0)");
  sim::Statistics seen = KernelBench(device_with("mi50", {"cus=2", "observer=counting"}), source).run(30, 128);
  EXPECT_EQ(seen.counters.declared[kSeenIssues.slot], seen.instructions);
  EXPECT_EQ(seen.counters.declared[kSeenLines.slot], 60 * 5 * 64 * 16 / 64);
  EXPECT_EQ(seen.counters.declared[kSeenBlocks.slot], 60);
  seen.counters.declared = {};
  EXPECT_EQ(seen, KernelBench(device_with("mi50", {"cus=2"}), source).run(30, 128));
}

TEST(PolicyContract, NameCannotBeTakenTwice) {
  EXPECT_THROW(sim::register_policy<Obstructive>("oldest"), std::logic_error);
}

}  // namespace
}  // namespace gcnsim::test
