// LDS rates, from AMD's OpenCL optimisation guide and CLRX's measurements.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

#include "sim/cu/lds_banks.h"
#include "tests/sim/kernel_bench.h"

namespace gcnsim::test {
namespace {

// Cycles for each of a CU's instructions, with lane n at byte n * stride.
double lds_cycles(std::string_view instruction, int stride, std::uint32_t waves) {
  const sim::Device device = device_with("mi50", {"cus=1"});
  const std::string prologue = fmt::format("v_and_b32 v1, 63, v0\nv_mul_u32_u24 v1, {}, v1", stride);
  return (cycles_per_pass(device, prologue, repeat(64, instruction), waves) -
          cycles_per_pass(device, prologue, repeat(32, instruction), waves)) /
         32 / waves;
}

TEST(Lds, ConflictsMultiplyTheCostAndBroadcastIsFree) {
  const double plain = lds_cycles("ds_read_b32 v2, v1", 4, 16);
  EXPECT_NEAR(plain, 2, 0.02);
  EXPECT_NEAR(lds_cycles("ds_read_b32 v2, v1", 128, 16) / plain, 32, 0.3);
  EXPECT_NEAR(lds_cycles("ds_read_b32 v2, v1", 8, 16) / plain, 2, 0.02);
  EXPECT_EQ(lds_cycles("ds_read_b32 v2, v1", 132, 16), plain);
  EXPECT_EQ(lds_cycles("ds_read_b32 v2, v1", 0, 16), plain);
}

// 256 bytes a cycle through 64 banks, which is also all that four SIMDs can issue.
TEST(Lds, AWiderOneServesAWaveEachCycle) {
  const sim::Device device = device_with("mi50", {"cus=1", "lds.banks=64", "lds.port_bytes=256"});
  const auto cycles = [&](int reads) {
    return cycles_per_pass(device, "v_and_b32 v1, 63, v0\nv_lshlrev_b32 v1, 2, v1", repeat(reads, "ds_read_b32 v2, v1"),
                           16);
  };
  EXPECT_NEAR((cycles(64) - cycles(32)) / 32 / 16, 1, 0.05);
}

TEST(Lds, AtomicsOnOneAddressTakeTurns) { EXPECT_NEAR(lds_cycles("ds_add_u32 v1, v2", 0, 16), 64, 0.5); }

TEST(Lds, WidthsHaveTheirMeasuredRates) {
  struct Case {
    std::string_view instruction;
    int stride;
    int saturated;
  };
  for (const Case& c : {Case{"ds_read_b64 v[2:3], v1", 8, 4}, Case{"ds_read2_b32 v[2:3], v1 offset1:64", 4, 4},
                        Case{"ds_read_b128 v[4:7], v1", 16, 8}, Case{"ds_write_b32 v1, v2", 4, 4},
                        Case{"ds_write2_b32 v1, v2, v3 offset1:64", 4, 6}, Case{"ds_write_b128 v1, v[4:7]", 16, 10}}) {
    EXPECT_NEAR(lds_cycles(c.instruction, c.stride, 16), c.saturated, 0.05) << c.instruction;
    EXPECT_NEAR(lds_cycles(c.instruction, c.stride, 1), 2 * c.saturated, 0.05) << c.instruction;
  }
}

int plain_bank_cycles(const isa::MemoryAccess& access) {
  int cycles = 0;
  for (const int half : {0, 32}) {
    std::map<std::uint32_t, std::set<std::uint32_t>> dwords_in_bank;
    std::size_t busiest = 1;
    for (int lane = half; lane < half + 32; ++lane) {
      if ((access.lds_lanes >> lane & 1) == 0) continue;
      for (std::uint32_t byte = 0; byte < access.bytes; ++byte) {
        const std::uint32_t dword = (access.lds_address[lane] + byte) / 4;
        dwords_in_bank[dword % 32].insert(dword);
        busiest = std::max(busiest, dwords_in_bank[dword % 32].size());
      }
    }
    cycles += static_cast<int>(busiest);
  }
  return cycles;
}

TEST(Lds, RememberedPatternsAgreeWithAPlainCount) {
  sim::LdsBanks banks(device_with("mi50"));
  std::mt19937_64 random(1);
  for (int round = 0; round < 2000; ++round) {
    isa::MemoryAccess access;
    access.bytes = static_cast<std::uint8_t>(1 << random() % 5);
    access.lds_lanes = random() % 2 == 0 ? isa::kAllLanes : random() | 1;
    const std::uint64_t base = random() % 64;
    const std::uint64_t stride = random() % 10;
    for (int lane = 0; lane < isa::kLanes; ++lane) {
      access.lds_address[lane] =
          static_cast<std::uint32_t>(base + (stride == 9 ? random() % 300 : lane * stride)) * access.bytes;
    }
    ASSERT_EQ(banks.cycles(access, false).total, plain_bank_cycles(access)) << "round " << round;
  }
}

}  // namespace
}  // namespace gcnsim::test
