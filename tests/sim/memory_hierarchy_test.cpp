#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <list>
#include <map>
#include <random>

#include "sim/cu/coalescer.h"
#include "sim/memory/dram_channel.h"
#include "sim/memory/tag_array.h"
#include "tests/sim/kernel_bench.h"

namespace gcnsim::test {
namespace {

using sim::Stall;

TEST(TagArray, AgreesWithAListInOrderOfUse) {
  std::mt19937 random(1);
  for (const int ways : {1, 2, 3, 4, 16, 17, 64}) {
    sim::TagArray tags(2, ways);
    std::array<std::list<sim::Line>, 2> sets;
    for (int round = 0; round < 4000; ++round) {
      const auto line = static_cast<sim::Line>(random() % (3 * ways + 2));
      std::list<sim::Line>& set = sets[line % 2];
      const bool present = set.remove(line) != 0;
      if (random() % 8 == 0) {
        tags.invalidate(line % 2, line);
        continue;
      }
      ASSERT_EQ(tags.access(line % 2, line).hit, present) << ways << " ways, round " << round;
      set.push_front(line);
      if (std::ssize(set) > ways) set.pop_back();
    }
  }
}

TEST(Coalescer, FindsEachLineOnceWithTheDwordsWritten) {
  sim::Coalescer coalescer(device_with("mi50"));
  std::mt19937_64 random(1);
  for (int round = 0; round < 1000; ++round) {
    isa::MemoryAccess access;
    access.bytes = std::array<std::uint8_t, 6>{1, 2, 4, 8, 12, 16}[random() % 6];
    access.pieces = access.bytes == 4 ? 1 + random() % 4 : 1;
    access.piece_stride = 256;
    access.consecutive = random() % 4 == 0;
    access.memory_lanes = access.consecutive || random() % 2 == 0 ? isa::kAllLanes : random();
    const std::uint64_t base = random() % 4096;
    const std::uint64_t spread = 1U << random() % 20;
    std::map<sim::Line, int> expected;
    for (int lane = 0; lane < isa::kLanes; ++lane) {
      access.address[lane] = base + (access.consecutive ? std::uint64_t{access.bytes} * lane : random() % spread);
      for (int byte = 0; byte < access.bytes * access.pieces && (access.memory_lanes >> lane & 1) != 0; ++byte) {
        const std::uint64_t address = access.address[lane] + byte / access.bytes * 256 + byte % access.bytes;
        expected[address / 64] |= 1 << address % 64 / 4;
      }
    }
    for (const isa::Cost cost : {isa::Cost::kVectorLoad, isa::Cost::kVectorStore}) {
      std::map<sim::Line, int> left = expected;
      for (const sim::LineAccess& line : coalescer.coalesce(access, cost).lines) {
        ASSERT_TRUE(left.contains(line.line)) << "round " << round;
        ASSERT_TRUE(cost == isa::Cost::kVectorLoad || left[line.line] == line.parts) << "round " << round;
        left.erase(line.line);
      }
      ASSERT_TRUE(left.empty()) << "round " << round;
    }
  }
}

// perftest's figures for loads that hit L1, and one line a cycle from the whitepaper.
TEST(VectorMemory, AddressRateDependsOnThePattern) {
  const auto cycles = [](std::string_view load, int stride) {
    const sim::Device device = device_with("mi50", {"cus=1"});
    const std::string prologue = fmt::format("v_and_b32 v1, 63, v0\nv_mul_u32_u24 v1, {}, v1", stride);
    return cycles_per_pass(device, prologue, repeat(32, load), 16) / 32 / 16;
  };
  EXPECT_NEAR(cycles("global_load_dword v2, v1, s[4:5]", 4), 4, 0.05);
  EXPECT_NEAR(cycles("global_load_dword v2, v1, s[4:5]", 0), 4, 0.05);
  EXPECT_NEAR(cycles("global_load_dword v2, v1, s[4:5]", 12), 16, 0.05);
  EXPECT_NEAR(cycles("global_load_dwordx2 v[2:3], v1, s[4:5]", 8), 16, 0.05);
  EXPECT_NEAR(cycles("global_load_dwordx4 v[4:7], v1, s[4:5]", 16), 16, 0.05);
  EXPECT_NEAR(cycles("global_load_dword v2, v1, s[4:5]", 64), 64, 0.05);
  EXPECT_NEAR(cycles("global_load_dword v2, v1, s[4:5] offset:4", 4), 4, 0.05);
  EXPECT_NEAR(cycles("global_load_dwordx3 v[4:6], v1, s[4:5]", 12), 16, 0.05);
  EXPECT_NEAR(cycles("global_load_dwordx3 v[4:6], v1, s[4:5]", 16), 32, 0.05);
}

TEST(VectorMemory, EachLevelHasItsLatency) {
  const sim::Device device =
      device_with("mi50", {"cus=1", "clock_mhz=1000", "l1.latency=100", "l2.latency=300", "dram.latency_ns=400"});
  const auto trip = [&](std::string_view load) {
    const std::string body = fmt::format("{}\ns_waitcnt vmcnt(0) lgkmcnt(0)", load);
    return (cycles_per_pass(device, "v_mov_b32 v1, 0", repeat(2, body)) -
            cycles_per_pass(device, "v_mov_b32 v1, 0", body)) -
           4;  // less the s_waitcnt's own turn
  };
  EXPECT_EQ(trip("global_load_dword v2, v1, s[4:5]"), 100);
  EXPECT_EQ(trip("global_load_dword v2, v1, s[4:5] glc"), 300);
  EXPECT_EQ(trip("global_load_dword v2, v1, s[4:5]\nv_add_u32 v1, 64, v1"), 700);
  EXPECT_EQ(trip("s_load_dword s10, s[4:5], 0"), device.scalar_cache_latency);
  EXPECT_EQ(trip("ds_read_b32 v2, v1"), device.lds_latency);
}

// Each one-wave group walks its own 16 KiB, in 16 accesses of 1 KiB.
std::string stream(std::string_view access) {
  return fmt::format("v_lshlrev_b32 v1, 4, v0\ns_lshl_b32 s10, s6, 14\nv_add_u32 v1, s10, v1\n{}",
                     loop(16, fmt::format("{}\nv_add_u32 v1, 1024, v1", access)));
}
constexpr std::string_view kWideLoad = "global_load_dwordx4 v[4:7], v1, s[4:5]";

TEST(Dram, StreamsRunAtItsBandwidth) {
  for (const std::string_view access : {kWideLoad, std::string_view("global_store_dwordx4 v1, v[4:7], s[4:5]")}) {
    for (const int peak : {50, 200}) {
      KernelBench bench(device_with("vega64", {fmt::format("dram.gb_per_s={}", peak), "dram.efficiency=0.8",
                                               "dram.write_efficiency=0.6", "l2.slice_kib=16"}),
                        stream(access));
      const sim::Statistics statistics = bench.run(2048);
      const double gb_per_s = 2048 * 16384e-9 / bench.gpu.device().seconds(statistics.cycles);
      EXPECT_NEAR(gb_per_s, (access == kWideLoad ? 0.8 : 0.6) * peak, 0.02 * peak) << access;
      // Whole lines are written without being read first.
      EXPECT_NEAR(statistics.counters.dram_read_bytes + statistics.counters.dram_write_bytes, 2048 * 16384, 16 * 16384);
    }
  }
}

// clpeak's float8, whose two halves are two loads that touch the same lines.
TEST(VectorMemory, StoreFinishesAfterAnotherWavesEarlierLoad) {
  // The first wave's load misses, and the second wave stores a little later.
  KernelBench bench(device_with("mi50", {"cus=1", "clock_mhz=1000", "dram.latency_ns=5000"}), R"(
      .p2align 6
      v_cmp_gt_u32 vcc, 64, v0
      v_lshlrev_b32 v1, 2, v0
      s_cbranch_vccz second
      global_load_dword v2, v1, s[4:5]
      s_endpgm
      second:
      s_sleep 2
      global_store_dword v1, v0, s[4:5]
      s_waitcnt vmcnt(0))");
  Timeline timeline;
  bench.options.observer = &timeline;
  bench.run(1, 128);
  EXPECT_GT(timeline.issues(isa::Cost::kWait).at(0).start - timeline.issues(isa::Cost::kVectorLoad).at(0).start, 5000);
}

TEST(Dram, ReadWaitsForAWholeBatchOfWrites) {
  sim::Counters counters;
  // A line takes a cycle, and a batch has 100.
  sim::DramChannel channel(
      device_with("mi50", {"clock_mhz=1000", "l2.slices=1", "dram.gb_per_s=64", "dram.efficiency=1",
                           "dram.write_efficiency=1", "dram.write_batch_bytes=6400"}));
  for (int line = 0; line < 99; ++line) EXPECT_EQ(channel.write(line, 0, 0, counters), 0);
  EXPECT_EQ(channel.read(0, 0, 0, counters), 0);
  EXPECT_EQ(channel.write(0, 10, 10, counters), 10);
  EXPECT_EQ(channel.read(0, 10, 10, counters), 110);
}

TEST(Dram, OnlyChipsBeforePolarisFetchALineAgainForAStridedLoad) {
  const auto lines_read = [](std::string_view card, int lane_shift, int second_offset) {
    KernelBench bench(device_with(card, {"cus=1"}), fmt::format(R"(
        v_lshlrev_b32 v1, {}, v0
        v_mov_b32 v2, s5
        v_add_u32 v1, vcc, s4, v1
        v_add_u32 v12, vcc, {}, v1
        v_mov_b32 v13, s5
        flat_load_dwordx4 v[4:7], v[1:2]
        flat_load_dwordx4 v[8:11], v[12:13])",
                                                                lane_shift, second_offset));
    const sim::Counters counters = bench.run().counters;
    return counters.dram_read_bytes / 64 - counters.icache_misses;
  };
  EXPECT_EQ(lines_read("r9-nano", 5, 16), 64);
  EXPECT_EQ(lines_read("rx580", 5, 16), 32);
  EXPECT_EQ(lines_read("r9-nano", 4, 0), 16);
}

TEST(L2, StoreWaitsForTheWriteBackOfTheLineThatItReplaces) {
  const auto trip = [](int write_latency_ns) {
    const sim::Device device = device_with("mi50", {"cus=1", "clock_mhz=1000", "l2.slices=1", "l2.slice_kib=1",
                                                    fmt::format("dram.write_latency_ns={}", write_latency_ns)});
    return cycles_per_pass(device, "v_lshlrev_b32 v1, 2, v0",
                           "global_store_dword v1, v0, s[4:5]\nv_add_u32 v1, 256, v1\ns_waitcnt vmcnt(0)");
  };
  EXPECT_EQ(trip(400) - trip(0), 400);
}

TEST(L2, KeepsItsContentsBetweenLaunchesAndHasABandwidth) {
  KernelBench bench(device_with("vega64", {"l2.bytes_per_cycle=8"}), stream(kWideLoad));
  EXPECT_GE(bench.run(128).counters.dram_read_bytes, 128 * 16384);
  const sim::Statistics warm = bench.run(128);
  EXPECT_EQ(warm.counters.dram_read_bytes, 0);
  EXPECT_NEAR(warm.cycles - bench.run(64).cycles, 64 * 16384 / (16 * 8.0), 200);
}

sim::Cycle cycles_with_vgprs(const std::string& source, int vgprs) {
  KernelBench bench(device_with("mi50", {"cus=1"}), source);
  bench.launch.vgprs = vgprs;
  return bench.run(160).cycles;
}

TEST(Occupancy, SpeedsUpALatencyBoundKernel) {
  const std::string source =
      stream("v_readfirstlane_b32 s11, v1\nv_mov_b32 v2, s11\nglobal_load_dword v4, v2, s[4:5]\ns_waitcnt vmcnt(0)");
  const auto one_wave = static_cast<double>(cycles_with_vgprs(source, 256));
  EXPECT_NEAR(one_wave / cycles_with_vgprs(source, 128), 2, 0.1);
  EXPECT_NEAR(one_wave / cycles_with_vgprs(source, 64), 4, 0.2);
  EXPECT_GT(one_wave / cycles_with_vgprs(source, 24), 8);
}

TEST(Occupancy, LeavesAnAluBoundKernelFlat) {
  const std::string source = loop(8, repeat(200, "v_mac_f32 v1, v2, v3"));
  EXPECT_NEAR(1.0 * cycles_with_vgprs(source, 128) / cycles_with_vgprs(source, 24), 1, 0.02);
}

TEST(WaitCounters, WaitOnlyForWhatTheyCount) {
  const auto waited = [](std::string_view access, std::string_view counts) {
    KernelBench bench(device_with("mi50", {"cus=1"}),
                      fmt::format("v_mov_b32 v2, s4\nv_mov_b32 v3, s5\ns_mov_b64 flat_scratch, s[0:1]\ns_bitset0_b32 "
                                  "flat_scratch_hi, 31\nv_mov_b32 v5, 0\n.p2align 6\n{}\ns_waitcnt {}",
                                  access, counts));
    bench.launch.scratch_bytes = 16;
    Timeline timeline;
    bench.options.observer = &timeline;
    bench.run();
    return std::ranges::any_of(timeline.entries, [](const Timeline::Entry& entry) {
      return entry.cost == isa::Cost::kWait && entry.reason != Stall::kIssue && entry.reason != Stall::kFetch;
    });
  };
  for (const char* access : {"global_load_dword v1, v[2:3], off", "global_store_dword v[2:3], v1, off",
                             "scratch_load_dword v1, v5, off", "scratch_store_dword v5, v1, off",
                             "global_atomic_add v[2:3], v1, off", "buffer_load_dword v1, off, s[0:3], s7"}) {
    EXPECT_TRUE(waited(access, "vmcnt(0)")) << access;
    EXPECT_FALSE(waited(access, "vmcnt(1)")) << access;
    EXPECT_FALSE(waited(access, "lgkmcnt(0)")) << access;
  }
  for (const char* access :
       {"flat_load_dword v1, v[2:3]", "flat_store_dword v[2:3], v1", "flat_atomic_add v[2:3], v1"}) {
    EXPECT_TRUE(waited(access, "vmcnt(0)")) << access;
    EXPECT_TRUE(waited(access, "lgkmcnt(0)")) << access;
  }
  for (const char* access : {"ds_read_b32 v1, v5", "s_load_dword s10, s[4:5], 0"}) {
    EXPECT_FALSE(waited(access, "vmcnt(0)")) << access;
    EXPECT_TRUE(waited(access, "lgkmcnt(0)")) << access;
  }
}

TEST(Scratch, SpillsTakeThePathOfAnyOtherAccess) {
  KernelBench bench(device_with("mi50", {"cus=1"}), R"(
      buffer_store_dword v0, off, s[0:3], s7 offset:4
      buffer_load_dword v1, off, s[0:3], s7 offset:4
      buffer_load_dword v2, off, s[0:3], s7 offset:8)");
  bench.launch.scratch_bytes = 16;
  const sim::Statistics statistics = bench.run();
  EXPECT_EQ(statistics.counters.scratch_instructions, 3);
  EXPECT_EQ(statistics.counters.l2_writes, 4);
  EXPECT_EQ(statistics.counters.l1_hits, 4);
  EXPECT_EQ(statistics.counters.l1_misses, 4);
  EXPECT_GT(statistics.stall(Stall::kScratchWait), bench.gpu.device().l2_latency);
  EXPECT_EQ(statistics.stall(Stall::kMemoryWait), 0);
}

TEST(CacheControl, OnlyAnInvalidationForTheDeviceEmptiesTheL1) {
  const auto misses = [](std::string_view device, const std::string& control) {
    const std::string load = "global_load_dword v2, v1, s[4:5]\ns_waitcnt vmcnt(0)\n";
    return KernelBench(device_with(device), "v_mov_b32 v1, 0\n" + load + control + '\n' + load)
        .run()
        .counters.l1_misses;
  };
  EXPECT_EQ(misses("gfx90a", "buffer_wbinvl1_vol"), 2);
  EXPECT_EQ(misses("gfx90a", "buffer_wbl2"), 1);
  EXPECT_EQ(misses("gfx942", "buffer_inv sc1"), 2);
  EXPECT_EQ(misses("gfx942", "buffer_inv sc0"), 1);
}

}  // namespace
}  // namespace gcnsim::test
