#include <fmt/format.h>
#include <gtest/gtest.h>

#include "sim/cu/lds_banks.h"
#include "sim/device/dies.h"
#include "sim/dispatch/device_allocator.h"
#include "sim/memory/l2_port.h"
#include "sim/memory/tlb.h"
#include "tests/sim/kernel_bench.h"

namespace gcnsim::test {
namespace {

TEST(Tlb, HoldsItsPagesAndDropsTheLeastRecent) {
  sim::Tlb tlb(device_with("mi50", {"tlb.entries=2", "tlb.page_kib=4", "tlb.miss_latency=50"}));
  constexpr sim::Line kPage = 4096 / 64;
  sim::Counters counters;
  EXPECT_EQ(tlb.translate(0, 100, counters), 150);
  EXPECT_EQ(tlb.translate(kPage, 110, counters), 160);
  EXPECT_EQ(tlb.translate(kPage - 1, 120, counters), 150);
  EXPECT_EQ(tlb.translate(2 * kPage, 200, counters), 250);
  EXPECT_EQ(tlb.translate(0, 300, counters), 150);
  EXPECT_EQ(tlb.translate(kPage, 300, counters), 350);
  EXPECT_EQ(counters.tlb_misses, 4);
}

TEST(Tlb, AMissLengthensALoad) {
  const auto trip = [](int step) {
    const sim::Device device = device_with("mi50", {"cus=1", "tlb.entries=4", "tlb.page_kib=4", "tlb.miss_latency=80"});
    return cycles_per_pass(
        device, "v_mov_b32 v1, 0",
        fmt::format("global_load_dword v2, v1, s[4:5]\nv_add_u32 v1, {}, v1\ns_waitcnt vmcnt(0)", step));
  };
  EXPECT_NEAR(trip(4096) - trip(64), 80, 4);
}

TEST(Dies, EachHasItsOwnL2AndAllShareL3) {
  const sim::Device device = device_with(
      "mi300x", {"clock_mhz=1000", "l3.mib=1", "l3.latency_ns=100", "dram.latency_ns=300", "dram.refresh_ns=0"});
  const isa::AddressSpace memory;
  sim::L2Cache l2(device, memory);
  sim::Counters counters;
  sim::Cycle now = 0;
  const auto wait = [&](int die, sim::Line line) {
    l2.advance_to(now += 1000);
    sim::L2Port port(l2, die, 1);
    const sim::Cycle foreseen = port.send_and_foresee(sim::L2Request::Kind::kRead, {line}, now, counters);
    l2.serve(port.requests(0), nullptr);
    EXPECT_EQ(port.answer({0, 0}), foreseen);
    return foreseen - now;
  };
  EXPECT_EQ(wait(0, 77), 300);
  EXPECT_EQ(wait(0, 77), 0);
  EXPECT_EQ(wait(7, 77), 100);
  EXPECT_EQ(wait(7, 77), 0);
  EXPECT_EQ(counters.dram_read_bytes, 128);
  EXPECT_EQ(counters.l3_hits, 1);

  constexpr sim::Line kTwiceL3 = (2 << 20) / 128;
  for (sim::Line line = 0; line < kTwiceL3; ++line) wait(1, 1000 + line);
  EXPECT_EQ(wait(2, 77), 300);
}

TEST(Dies, AtomicsOnALineMeetInOneSlice) {
  const isa::AddressSpace memory;
  sim::L2Cache l2(device_with("mi300x", {"l3.mib=1"}), memory);
  sim::Counters counters;
  for (int die = 0; die < 8; ++die) {
    sim::L2Port port(l2, die, 1);
    port.send(sim::L2Request::Kind::kAtomic, {.line = 5, .parts = 1, .repeats = 1}, 0, 0, counters);
    l2.serve(port.requests(0), nullptr);
  }
  EXPECT_EQ(counters.l2_misses, 1);
}

TEST(L3, ALineThatStaysThereIsWrittenToDramOnce) {
  sim::MainMemory memory(device_with("mi300x", {"l3.mib=1"}));
  sim::Counters counters;
  for (int pass = 0; pass < 3; ++pass) memory.write(9, 0, 0, counters);
  memory.read(9, 0, 0, counters);
  EXPECT_EQ(counters.dram_write_bytes, 128);
  EXPECT_EQ(counters.dram_read_bytes, 0);
}

TEST(Dram, ARefreshHoldsUpItsShareOfTheReads) {
  sim::MainMemory memory(device_with(
      "mi210", {"clock_mhz=1000", "dram.latency_ns=200", "dram.refresh_ns=100", "dram.refresh_interval_ns=1000"}));
  sim::Counters counters;
  int delayed = 0;
  sim::Cycle longest = 0;
  for (sim::Cycle pass = 0; pass < 1000; ++pass) {
    const sim::Cycle now = pass * 1001;
    const sim::Cycle wait = memory.read(3, now, now, counters) - now;
    delayed += wait > 200 ? 1 : 0;
    longest = std::max(longest, wait);
  }
  EXPECT_EQ(delayed, 100);
  EXPECT_EQ(longest, 300);
}

TEST(Dies, AreDealtGroupsInTurnUntilEveryCuIsFull) {
  for (const int cus : {304, 19, 3}) {
    for (const char* rule : {"rotation", "fill-first", "least-loaded"}) {
      const sim::Device device = device_with("mi300x", {fmt::format("cus={}", cus), fmt::format("placement={}", rule)});
      sim::DeviceAllocator allocator(device,
                                     sim::footprint(device, {.vgprs = 8, .lds_bytes = 32768, .group_items = 64}));
      int groups = 0;
      for (; allocator.has_room(); ++groups) {
        const int die = sim::die_of(device, allocator.take_group(1).cu);
        ASSERT_TRUE(cus != 304 || die == groups % 8) << rule;
      }
      EXPECT_EQ(groups, 2 * cus) << rule;
    }
  }
}

// gpu-benches' figures for the MI210. The target does not matter to the memory system.
TEST(VectorMemory, LanesConflictOnTheBanksOfACdnaL1) {
  const auto cycles = [](std::string_view load, int stride) {
    const sim::Device device = device_with("mi210", {"cus=1", "target=gfx906"});
    const std::string prologue = fmt::format("v_and_b32 v1, 63, v0\nv_mul_u32_u24 v1, {}, v1", stride);
    return cycles_per_pass(device, prologue, repeat(32, load), 16) / 32 / 16;
  };
  EXPECT_NEAR(cycles("global_load_dword v2, v1, s[4:5]", 8), 32, 0.5);
  EXPECT_NEAR(cycles("global_load_dword v2, v1, s[4:5]", 12), 16, 0.5);
  EXPECT_NEAR(cycles("global_load_dword v2, v1, s[4:5]", 16), 64, 0.5);
  EXPECT_NEAR(cycles("global_load_dwordx2 v[2:3], v1, s[4:5]", 32), 32, 0.5);
  EXPECT_NEAR(cycles("global_load_dwordx2 v[2:3], v1, s[4:5]", 72), 16, 0.5);
}

// The MI250X convolutions take 128 cycles for each misaligned ds_read2_b64 of a whole wave.
TEST(Lds, CdnaServesAMisalignedWideAccessALaneAtATime) {
  const auto cycles = [](std::string_view card, std::uint8_t bytes, std::uint32_t offset, int lanes) {
    isa::MemoryAccess access;
    access.bytes = bytes;
    access.pieces = 1;
    access.lds_lanes = isa::kAllLanes >> (isa::kLanes - lanes);
    for (int lane = 0; lane < isa::kLanes; ++lane)
      access.lds_address[lane] = lane * bytes + (lane < lanes ? offset : 1);
    return sim::LdsBanks(device_with(card)).cycles(access, false).total;
  };
  EXPECT_EQ(cycles("mi250x", 8, 0, 64), 4);
  EXPECT_EQ(cycles("mi250x", 8, 4, 64), 64);
  EXPECT_EQ(cycles("mi250x", 8, 4, 16), 16);
  EXPECT_EQ(cycles("mi250x", 8, 0, 32), 3);
  EXPECT_EQ(cycles("mi250x", 16, 8, 64), 64);
  EXPECT_EQ(cycles("mi50", 8, 4, 64), 4);
}

}  // namespace
}  // namespace gcnsim::test
