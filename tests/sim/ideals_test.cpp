// A free barrier takes no time, and must still order what the waves do.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/sim/kernel_bench.h"

namespace gcnsim::test {
namespace {

// The second of two waves does `delay` and then writes 42 to LDS. After a barrier, both copy that to their items'
// dwords.
sim::Statistics hand_over(const sim::Device& device, std::string_view delay) {
  KernelBench bench(device, fmt::format(R"(
      v_mov_b32 v1, 0
      v_readfirstlane_b32 s8, v0
      s_cmp_eq_u32 s8, 0
      s_cbranch_scc1 meet
      {}
      v_mov_b32 v2, 42
      ds_write_b32 v1, v2
      s_waitcnt lgkmcnt(0)
    meet:
      s_barrier
      ds_read_b32 v3, v1
      v_lshlrev_b32 v4, 2, v0
      s_waitcnt lgkmcnt(0)
      global_store_dword v4, v3, s[4:5])",
                                        delay));
  bench.launch.lds_bytes = 4;
  const sim::Statistics statistics = bench.run(1, 128);
  for (int item = 0; item < 128; ++item) EXPECT_EQ(bench.data(item), 42) << item;
  return statistics;
}

sim::Device with_free_barriers() {
  sim::Device device = device_with("mi50", {"cus=1"});
  device.ideals.free_barriers = true;
  return device;
}

TEST(FreeBarriers, HoldNoWaveAndStillOrderLds) {
  const std::string delay = loop(100, "v_nop");
  const sim::Statistics real = hand_over(device_with("mi50", {"cus=1"}), delay);
  const sim::Statistics ideal = hand_over(with_free_barriers(), delay);
  EXPECT_GT(real.stall(sim::Stall::kBarrier), 2000);
  EXPECT_EQ(ideal.stall(sim::Stall::kBarrier), 0);
  EXPECT_EQ(ideal.instructions, real.instructions);
}

TEST(FreeBarriers, WaitForAWaveThatIsTooFarBehind) {
  EXPECT_GT(hand_over(with_free_barriers(), loop(20'000, "v_nop")).stall(sim::Stall::kBarrier), 20'000);
}

}  // namespace
}  // namespace gcnsim::test
