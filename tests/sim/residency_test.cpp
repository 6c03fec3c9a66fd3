#include <gmock/gmock.h>

#include <map>

#include "isa/error.h"
#include "tests/sim/kernel_bench.h"

namespace gcnsim::test {
namespace {

using sim::Demand;
using sim::Limiter;

// The most groups that the dispatcher ever had resident.
int peak_groups(const sim::Device& device, const Demand& demand) {
  KernelBench bench(device, "s_sleep 100\ns_barrier");
  bench.launch.vgprs = demand.vgprs;
  bench.launch.sgprs = demand.sgprs;
  bench.launch.lds_bytes = demand.lds_bytes;
  bench.launch.scratch_bytes = demand.has_scratch ? 4 : 0;
  Timeline timeline;
  bench.options.observer = &timeline;
  bench.run(100 * device.cus, demand.group_items);
  const sim::Cycle first_end = timeline.issues(isa::Cost::kEnd).front().start;
  const auto waves = std::ranges::count_if(timeline.entries, [&](const Timeline::Entry& entry) {
    return entry.reason == sim::Stall::kLaunch && entry.start < first_end;
  });
  return static_cast<int>(waves) / ((demand.group_items + 63) / 64);
}

TEST(Residency, CalculatorAndDispatcherFollowTheHardware) {
  struct Case {
    std::string_view device;
    Demand demand;
    int groups;
    Limiter limiter;
  };
  const std::vector<Case> cases{
      {"mi50", {24, 16, 0, 64}, 40, Limiter::kWaveSlots},
      {"mi50", {25, 16, 0, 64}, 36, Limiter::kVgprs},
      {"mi50", {24, 16, 0, 128}, 16, Limiter::kBarriers},
      {"mi50", {24, 16, 13000, 256}, 4, Limiter::kLds},
      {"mi50", {24, 16, 12800, 256}, 5, Limiter::kLds},
      {"hd7970", {24, 16, 13000, 256}, 5, Limiter::kLds},  // 256-byte granules
      {"hd7970", {24, 16, 16384, 256}, 4, Limiter::kLds},
      {"hd7970", {24, 49, 0, 64}, 36, Limiter::kSgprs},
      {"hd7970", {24, 100, 0, 64}, 16, Limiter::kSgprs},
      {"r9-290x", {24, 48, 0, 64}, 40, Limiter::kWaveSlots},  // no trap handler
      {"r9-nano", {24, 64, 0, 64}, 40, Limiter::kWaveSlots},  // from gfx8 on, one takes 16 SGPRs
      {"r9-nano", {24, 65, 0, 64}, 32, Limiter::kSgprs},
      {"mi50", {24, 77, 0, 256}, 8, Limiter::kSgprs},
      {"vega64", {24, 92, 0, 64}, 28, Limiter::kSgprs},  // as ROCm's pull request 10618 saw on a card
      {"r9-nano", {24, 97, 0, 64}, 24, Limiter::kSgprs},
      {"mi50", {24, 16, 0, 64, true}, 32, Limiter::kScratch},
      {"hd7970", {28, 16, 0, 256, true}, 8, Limiter::kScratch},
      {"mi50", {36, 16, 0, 256, true}, 7, Limiter::kVgprs},
      {"mi50", {24, 16, 8192, 256, true}, 8, Limiter::kLds},  // which no budget can lift
      {"rx580", {24, 16, 0, 64, true}, 32, Limiter::kWaveSlots},
      {"rx580", {24, 16, 0, 64}, 32, Limiter::kWaveSlots},
      {"mi50", {48, 16, 0, 1024}, 1, Limiter::kVgprs},
      {"mi50", {84, 16, 0, 512}, 1, Limiter::kVgprs},
      {"mi50", {84, 16, 0, 192}, 4, Limiter::kVgprs},
      {"mi50", {24, 16, 32768, 64}, 2, Limiter::kLds},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(&c - cases.data());
    const sim::Device device = device_with(c.device, {"cus=1"});
    const sim::Occupancy occupancy = sim::occupancy(device, c.demand);
    EXPECT_EQ(occupancy.groups_per_cu, c.groups);
    EXPECT_EQ(occupancy.limiter, c.limiter);
    EXPECT_EQ(peak_groups(device, c.demand), c.groups);
  }
}

TEST(Residency, VgprStepsAreThePublishedOnes) {
  const sim::Device device = device_with("mi50");
  std::vector<int> steps;
  for (int waves = 10; waves >= 1; --waves) steps.push_back(sim::vgprs_for_waves(device, waves));
  EXPECT_THAT(steps, testing::ElementsAre(24, 28, 32, 36, 40, 48, 64, 84, 128, 256));
}

TEST(Residency, NextGroupNeedsEveryBindingResourceToShrink) {
  const sim::Device device = device_with("mi50");
  const auto next = sim::demand_for_next_group(device, {64, 30, 16384, 256});
  ASSERT_TRUE(next);
  EXPECT_EQ(std::tie(next->vgprs, next->sgprs, next->lds_bytes), std::tuple(48, 30, 12800));
  EXPECT_FALSE(sim::demand_for_next_group(device, {24, 30, 0, 128}));
}

TEST(Residency, NextGroupLeavesRoomForTheTrapHandler) {
  const sim::Device device = device_with("mi50");
  EXPECT_EQ(sim::demand_for_next_group(device, {24, 77, 0, 256}).value().sgprs, 64);
  EXPECT_EQ(sim::occupancy(device_with("mi50", {"simd.trap_sgprs=0"}), {24, 77, 0, 256}).waves_per_cu, 40);
}

TEST(Residency, ScratchSlotsAreSharedByTheWholeChip) {
  const Demand three_waves{24, 16, 0, 192, true};
  const sim::Device device = device_with("mi50", {"cus=3"});
  const sim::Occupancy occupancy = sim::occupancy(device, three_waves);
  EXPECT_EQ(occupancy.groups_per_cu, 10);
  EXPECT_EQ(occupancy.groups_on_device, 32);
  EXPECT_EQ(peak_groups(device, three_waves), 32);
  EXPECT_FALSE(sim::demand_for_next_group(device, three_waves));
  EXPECT_EQ(peak_groups(device_with("mi50", {"cus=3", "dispatch.scratch_slots=0"}), three_waves), 39);
  EXPECT_EQ(peak_groups(device_with("mi50", {"cus=2", "dispatch.scratch_slots=1"}), three_waves), 1);
}

TEST(Residency, ChipWideCapHoldsBackGroups) {
  EXPECT_EQ(peak_groups(device_with("mi50", {"cus=1", "dispatch.wave_cap=32"}), {24, 16, 0, 64}), 32);
}

TEST(Residency, GroupThatCannotFitIsRefusedWithTheReason) {
  const auto refusal = [](std::string_view device, Demand demand) {
    try {
      sim::occupancy(device_with(device), demand);
    } catch (const InputError& error) {
      return std::string(error.what());
    }
    return std::string();
  };
  EXPECT_THAT(refusal("mi50", {65, 16, 0, 1024}), testing::HasSubstr("272 VGPRs"));
  EXPECT_THAT(refusal("mi50", {24, 16, 0, 1025}), testing::HasSubstr("1025 work-items"));
  EXPECT_THAT(refusal("hd7970", {24, 16, 32769, 64}), testing::HasSubstr("32769 bytes of LDS"));
  EXPECT_EQ(refusal("r9-290x", {64, 16, 65536, 1024}), "");
}

}  // namespace
}  // namespace gcnsim::test
