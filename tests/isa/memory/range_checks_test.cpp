// What each generation does at the edges of buffers and of LDS. Expected values are worked from the manuals.

#include <gmock/gmock.h>

#include "tests/isa/memory/memory_rig.h"

namespace gcnsim::test {
namespace {

using testing::ElementsAre;

constexpr std::array kOneTargetEach{"gfx600", "gfx701", "gfx803", "gfx900"};

// Each dword holds one more than its index, so that 0 can only come from a failed check.
void number_dwords(MemoryRig& rig, Region region) {
  for (std::uint32_t i = 0; i < 2048; ++i) rig.dword(region, 4 * i) = i + 1;
}

std::vector<std::uint32_t> lane_of_vgprs(MemoryRig& rig, int lane, int first, int count) {
  std::vector<std::uint32_t> values;
  for (int i = first; i < first + count; ++i) values.push_back(rig.v(i)[lane]);
  return values;
}

TEST(BufferRangeCheck, LanesThatPassDependOnTheGeneration) {
  struct Check {
    const char* operands;
    std::uint32_t step;  // of v0
    std::uint32_t stride;
    bool swizzled;
    std::array<int, 4> passing_lanes;
  };
  // There are 40 records.
  for (const Check& check : {
           Check{"v0, s[8:11], 0 offen offset:4", 4, 0, false, {9, 9, 9, 9}},
           Check{"v0, s[8:11], 8 offen", 4, 0, false, {8, 8, 8, 10}},
           Check{"v0, s[8:11], 64 offen", 4, 0, false, {0, 0, 0, 10}},
           Check{"v0, s[8:11], 0 idxen", 1, 8, false, {40, 40, 5, 40}},
           Check{"v0, s[8:11], 0 idxen", 1, 8, true, {40, 40, 40, 40}},
           Check{"v0, s[8:11], 0 idxen offset:8", 1, 8, false, {0, 0, 4, 40}},
           Check{"v0, s[8:11], 0 offen", 4, 8, false, {64, 64, 10, 10}},
       }) {
    for (std::size_t i = 0; i < kOneTargetEach.size(); ++i) {
      SCOPED_TRACE(std::string(kOneTargetEach.at(i)) + " " + check.operands);
      MemoryRig rig(kOneTargetEach.at(i), std::string("buffer_load_dword v1, ") + check.operands);
      number_dwords(rig, kBufferA);
      rig.set_resource(rig.address(kBufferA), 40, check.stride, MemoryRig::kPlainFormat | 1 << 19, check.swizzled);
      rig.set_ramp(0, 0, check.step);
      rig.v(1).fill(~0U);
      rig.run();
      const int passing = check.passing_lanes.at(i);
      for (int lane = 0; lane < isa::kLanes; ++lane) EXPECT_EQ(rig.v(1)[lane] != 0, lane < passing) << lane;
      EXPECT_EQ(rig.access.memory_lanes, passing == 64 ? isa::kAllLanes : (isa::LaneMask{1} << passing) - 1);
    }
  }
}

TEST(BufferRangeCheck, IsByDwordExceptForAtomicsAndFormats) {
  for (const char* target : kOneTargetEach) {
    MemoryRig rig(target, R"(
        buffer_load_dwordx4 v[0:3], off, s[8:11], 0 offset:4
        buffer_store_dwordx4 v[0:3], off, s[8:11], 0 offset:8
        buffer_atomic_add_x2 v[4:5], off, s[8:11], 0 offset:8 glc
        tbuffer_load_format_xy v[6:7], off, s[8:11], 0 format:[BUF_DATA_FORMAT_32_32,BUF_NUM_FORMAT_UINT] offset:8
        s_mov_b32 m0, 4
        s_buffer_load_dwordx4 s[0:3], s[8:11], m0)");
    number_dwords(rig, kBufferA);
    rig.set_resource(rig.address(kBufferA), 12);
    for (int i = 0; i < 8; ++i) rig.v(i).fill(rig.s(i) = 99);
    rig.run();
    EXPECT_THAT(lane_of_vgprs(rig, 5, 0, 8), ElementsAre(2, 3, 0, 0, 0, 0, 0, 0)) << target;
    EXPECT_THAT(std::vector(&rig.dword(kBufferA, 0), &rig.dword(kBufferA, 20)), ElementsAre(1, 2, 2, 4, 5)) << target;
    EXPECT_THAT(std::vector(&rig.s(0), &rig.s(4)), ElementsAre(2, 2, 0, 0)) << target;
  }
}

TEST(BufferRangeCheck, FailsEverywhereInAResourceWithDataFormatZero) {
  for (const char* target : kOneTargetEach) {
    MemoryRig rig(target, R"(
        buffer_store_dword v0, off, s[8:11], 0
        buffer_store_format_x v0, off, s[8:11], 0
        buffer_atomic_add v0, off, s[8:11], 0 glc
        buffer_load_dword v1, off, s[8:11], 0
        buffer_load_format_xy v[2:3], off, s[8:11], 0)");
    number_dwords(rig, kBufferA);
    rig.set_resource(rig.address(kBufferA), 1024, 0, MemoryRig::kIdentitySelect);
    for (int i = 0; i < 4; ++i) rig.v(i).fill(99);
    rig.run();
    EXPECT_THAT(lane_of_vgprs(rig, 5, 0, 4), ElementsAre(0, 0, 0, 0)) << target;
    EXPECT_EQ(rig.dword(kBufferA, 0), 1) << target;
  }
}

TEST(BufferAddress, SwizzlesByElementSizeAndIndexStride) {
  MemoryRig rig("gfx701", "buffer_load_dwordx2 v[2:3], v0, s[8:11], 0 idxen offset:4");
  number_dwords(rig, kBufferA);
  // Records of 32 bytes, 16 at a time, in elements of 8.
  rig.set_resource(rig.address(kBufferA), 64, 32, MemoryRig::kPlainFormat | 2 << 19 | 1 << 21, true);
  rig.set_ramp(0, 0, 1);
  rig.run();
  EXPECT_THAT(lane_of_vgprs(rig, 19, 2, 2), ElementsAre((512 + 3 * 8 + 4) / 4 + 1, (512 + 128 + 3 * 8) / 4 + 1));
}

TEST(BufferAddress, OnlyGfx6DropsTheLowBits) {
  for (const std::string target : kOneTargetEach) {
    MemoryRig rig(target, "buffer_load_dword v1, v0, s[8:11], 0 offen offset:3");
    number_dwords(rig, kBufferA);
    rig.set_resource(rig.address(kBufferA), 1024);
    rig.set_ramp(0, 0, 4);
    rig.run();
    EXPECT_EQ(rig.v(1)[2], target == "gfx600" ? 3 : 0x400) << target;
  }
}

TEST(BufferLoad, CanGoToLds) {
  for (const char* target : kOneTargetEach) {
    MemoryRig rig(target, "buffer_load_ubyte v0, s[8:11], 0 offen offset:8 lds");
    number_dwords(rig, kBufferA);
    rig.set_resource(rig.address(kBufferA), 1024);
    rig.set_ramp(0, 0, 8);
    rig.dword(kLds, 0x10c) = rig.dword(kLds, 0x110) = ~0U;
    rig.s(isa::kM0) = 0x100;
    rig.set_exec(0b101);
    rig.run();
    EXPECT_THAT(std::vector(&rig.dword(kLds, 0x108), &rig.dword(kLds, 0x114)), ElementsAre(3, ~0U, 7)) << target;
    EXPECT_EQ(rig.v(0)[2], 16) << target;
  }
}

TEST(ScalarLoad, CountsItsImmediateInDwordsBeforeGfx8) {
  for (const std::string target : kOneTargetEach) {
    MemoryRig rig(target, "s_load_dword s0, s[8:9], 8");
    number_dwords(rig, kBufferA);
    rig.set_resource(rig.address(kBufferA) + 2, 0);  // the low bits are dropped
    rig.run();
    const std::uint32_t index = target < "gfx8" ? 8 : 2;
    EXPECT_EQ(rig.s(0), index + 1) << target;
    EXPECT_EQ(rig.access.memory_lanes, 1);
    EXPECT_EQ(rig.access.address[0], rig.memory.physical(rig.address(kBufferA) + 4 * index));
    EXPECT_EQ(rig.access.bytes, 4);
  }
}

TEST(LdsRangeCheck, EndsAtTheAllocationAndBeforeGfx9AtM0) {
  for (const std::string target : kOneTargetEach) {
    MemoryRig rig(target, "ds_read_b32 v1, v0\nds_write_b32 v0, v2");
    for (const std::uint32_t m0 : {~0U, 16U}) {
      number_dwords(rig, kLds);
      rig.wave.lds = rig.wave.lds.first(32);
      rig.s(isa::kM0) = m0;
      rig.set_ramp(0, -4, 4);
      rig.run();
      const std::uint32_t reachable = m0 == 16 && target != "gfx900" ? 4 : 8;
      for (std::uint32_t lane = 0; lane < isa::kLanes; ++lane) {
        EXPECT_EQ(rig.v(1)[lane], lane <= reachable ? lane : 0) << target;
        EXPECT_EQ(rig.dword(kLds, 4 * lane), lane < reachable ? 0 : lane + 1) << target;
      }
    }
  }
}

TEST(LdsRangeCheck, TakesEachHalfOfAPairAlone) {
  MemoryRig rig("gfx900", "ds_read2st64_b64 v[0:3], v0 offset0:9 offset1:1");
  number_dwords(rig, kLds);
  rig.wave.lds = rig.wave.lds.first(9 * 512 + 8);
  rig.set_ramp(0, 0, 8);
  rig.run();
  EXPECT_THAT(lane_of_vgprs(rig, 0, 0, 4), ElementsAre(1153, 1154, 129, 130));
  EXPECT_THAT(lane_of_vgprs(rig, 1, 0, 4), ElementsAre(0, 0, 131, 132));
  EXPECT_EQ(rig.access.lds_address[1], 9 * 512 + 8);
  EXPECT_EQ(rig.access.piece_stride, -8 * 512);
  EXPECT_EQ(rig.access.pieces, 2);
  EXPECT_EQ(rig.access.bytes, 8);
}

TEST(LdsAddress, IsAlignedToTheAccessBeforeGfx9) {
  for (const std::string target : kOneTargetEach) {
    MemoryRig rig(target, "ds_read_b64 v[2:3], v0 offset:12");
    number_dwords(rig, kLds);
    rig.run();
    EXPECT_EQ(rig.v(2)[0], target == "gfx900" ? 4 : 3) << target;
  }
}

TEST(GdsRangeCheck, TakesBaseAndSizeFromM0) {
  MemoryRig rig("gfx803", "ds_read_b32 v1, v0 gds");
  number_dwords(rig, kGds);
  rig.set_ramp(0, 0, 4);
  rig.s(isa::kM0) = 64 << 16 | 8;
  rig.run();
  EXPECT_THAT(std::vector(&rig.v(1)[0], &rig.v(1)[3]), ElementsAre(17, 18, 0));
}

TEST(LdsFloatAdd, FollowsTheDenormalModeButRoundsToNearest) {
  MemoryRig rig("gfx900", "ds_add_f32 v0, v1");
  const auto sum = [&](std::uint32_t mode, std::uint32_t a, std::uint32_t b) {
    rig.set_mode(mode);
    rig.set_exec(1);
    rig.dword(kLds, 0) = a;
    rig.v(1)[0] = b;
    rig.run();
    return rig.dword(kLds, 0);
  };
  EXPECT_EQ(sum(0x3f0, 1, 2), 3);
  EXPECT_EQ(sum(0x3c0, 1, 2), 0);
  EXPECT_EQ(sum(0x3f3, 0x3f800000, 0x33c00000), 0x3f800001);
}

// Worked from the Vega manual's pseudocode.
TEST(LdsSwizzle, RotatesAndDoesFftStepsOnGfx9) {
  MemoryRig rig("gfx900", R"(
      ds_swizzle_b32 v1, v0 offset:0xe000
      ds_swizzle_b32 v2, v0 offset:0xe010
      ds_swizzle_b32 v3, v0 offset:0xc020
      ds_swizzle_b32 v4, v0 offset:0xc420)");
  rig.set_ramp(0, 1, 1);
  rig.run();
  const auto first_four = [&](int index) { return std::vector(&rig.v(index)[0], &rig.v(index)[4]); };
  EXPECT_THAT(first_four(1), ElementsAre(0x1, 0x11, 0x9, 0x19));
  EXPECT_THAT(first_four(2), ElementsAre(0x1, 0x9, 0x5, 0xd));
  EXPECT_THAT(first_four(3), ElementsAre(0x2, 0x3, 0x4, 0x5));
  EXPECT_THAT(first_four(4), ElementsAre(0x20, 0x1, 0x2, 0x3));
  EXPECT_EQ(rig.v(3)[63], 33);
}

}  // namespace
}  // namespace gcnsim::test
