// Conversions of formatted buffer accesses. Expected values are worked by hand.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "isa/error.h"
#include "tests/isa/memory/memory_rig.h"

namespace gcnsim::test {
namespace {

using FourDwords = std::array<std::uint32_t, 4>;

FourDwords four_floats(float x, float y = 0, float z = 0, float w = 0) {
  return std::bit_cast<FourDwords>(std::array{x, y, z, w});
}
FourDwords four_ints(int x, int y = 0, int z = 0, int w = 0) {
  return std::bit_cast<FourDwords>(std::array{x, y, z, w});
}

enum Direction : std::uint8_t { kOnlyLoads = 1, kOnlyStores = 2, kBothWays = 3 };

struct Conversion {
  const char* data_format;
  const char* number_format;
  FourDwords element;
  FourDwords registers;
  Direction direction = kBothWays;
  bool halves = false;
};

const std::vector<Conversion>& format_conversions() {
  static const std::vector<Conversion> conversions{
      {"8", "UINT", {0xfe}, {254}},
      {"16", "SINT", {0xfffe}, four_ints(-2)},
      {"8_8", "SNORM", {0x817f}, four_floats(1, -1)},
      {"8_8", "SNORM", {0x0180}, four_floats(-1, 1.0F / 127), kOnlyLoads},
      {"32", "FLOAT", {0x7f800001}, {0x7f800001}},
      {"16_16", "FLOAT", {0x0001'c100}, four_floats(-2.5F, 0x1p-24F)},
      {"16_16", "FLOAT", {0x7bff'3c00}, four_floats(1.0009F, 1e9F), kOnlyStores},
      {"10_11_11", "FLOAT", {0x3c0U | 0x460 << 11 | 0x1c0U << 22}, four_floats(1, 6, 0.5F)},
      {"10_11_11", "FLOAT", {0x7c0 << 11}, four_floats(-1, INFINITY), kOnlyStores},
      {"11_11_10", "UINT", {0x3ffU | 2 << 10 | 0x401U << 21}, {0x3ff, 2, 0x401}},
      {"10_10_10_2", "UINT", {3U | 5 << 2 | 6 << 12 | 0x207U << 22}, {3, 5, 6, 0x207}},
      {"2_10_10_10", "SINT", {0x3ffU | 5 << 10 | 0x200 << 20 | 2U << 30}, four_ints(-1, 5, -512, -2)},
      {"8_8_8_8", "UNORM", {0xff33'0100}, four_floats(0, 1.0F / 255, 0.2F, 1)},
      {"8_8_8_8", "UNORM", {0x0080'ff00}, four_floats(-3, 7, 0.5F, NAN), kOnlyStores},
      {"8_8_8_8", "USCALED", {0xff00'0201}, four_floats(1, 2, 0, 255), kOnlyLoads},
      {"8_8_8_8", "SSCALED", {0xff80'0201}, four_floats(1, 2, -128, -1), kOnlyLoads},
      {"8_8_8_8", "SINT", {0x0001'807f}, four_ints(1000, -1000, 1), kOnlyStores},
      {"32_32", "SINT", {0x80000000, 7}, {0x80000000, 7}},
      {"16_16_16_16", "UNORM", {0xffff'0000, 0x3333}, four_floats(0, 1, 0.2F)},
      {"32_32_32", "UINT", {1, 2, 0xffffffff}, {1, 2, 0xffffffff}},
      {"32_32_32_32", "FLOAT", four_floats(1, 2, 3, 4), four_floats(1, 2, 3, 4)},
      {"8_8_8_8", "UNORM", {0x0033'00ff}, {0x0000'3c00, 0x3266}, kBothWays, true},
      {"8_8", "SINT", {0x05fe}, {0x0005'fffe}, kBothWays, true},
      {"32_32", "FLOAT", four_floats(-2.5F, 1), {0x3c00'c100}, kBothWays, true},
      {"32", "FLOAT", four_floats(1.0009F), {0x3c00}, kOnlyLoads, true},
  };
  return conversions;
}

FourDwords first_lane(MemoryRig& rig) { return {rig.v(0)[0], rig.v(1)[0], rig.v(2)[0], rig.v(3)[0]}; }
FourDwords& first_element(MemoryRig& rig) { return *reinterpret_cast<FourDwords*>(rig.bytes(kBufferA).data()); }

TEST(BufferFormats, ConvertElementsBothWays) {
  std::string source;
  for (const Conversion& each : format_conversions()) {
    for (const char* verb : {"load", "store"}) {
      source +=
          fmt::format("tbuffer_{}_format_{}, off, s[8:11], 0 format:[BUF_DATA_FORMAT_{},BUF_NUM_FORMAT_{}]\n", verb,
                      each.halves ? "d16_xyzw v[0:1]" : "xyzw v[0:3]", each.data_format, each.number_format);
    }
  }
  MemoryRig rig("gfx900", source);
  rig.set_resource(rig.address(kBufferA), 16);
  std::size_t index = 0;
  for (const Conversion& each : format_conversions()) {
    SCOPED_TRACE(fmt::format("{} {}", each.data_format, each.number_format));
    if ((each.direction & kOnlyLoads) != 0) {
      first_element(rig) = each.element;
      for (int i = 0; i < 4; ++i) rig.v(i).fill(each.halves && i >= 2 ? 0 : 99);
      rig.run_one(index);
      EXPECT_EQ(first_lane(rig), each.registers);
    }
    if ((each.direction & kOnlyStores) != 0) {
      first_element(rig) = {};
      for (int i = 0; i < 4; ++i) rig.v(i).fill(each.registers.at(i));
      rig.run_one(index + 1);
      EXPECT_EQ(first_element(rig), each.element);
    }
    index += 2;
  }
}

TEST(BufferFormats, FollowTheResourcesSelects) {
  MemoryRig rig("gfx701",
                "buffer_load_format_xyzw v[0:3], off, s[8:11], 0\nbuffer_store_format_xyzw v[0:3], off, s[8:11], 0");
  const auto set_bytes = [&](std::uint32_t selects, std::uint32_t number_format, std::uint32_t records = 4) {
    rig.set_resource(rig.address(kBufferA), records, 0, selects | number_format << 12 | 10 << 15);
  };
  first_element(rig) = {0xff'7f'02'80};
  set_bytes(01056, 4);  // z, y, 0, 1
  rig.run_one(0);
  EXPECT_EQ(first_lane(rig), four_ints(0x7f, 2, 0, 1));
  set_bytes(01764, 6);  // x, z, w, 1, as OpenGL's signed normalised values
  rig.run_one(0);
  EXPECT_EQ(first_lane(rig), four_floats(-1, 1, -1.0F / 255, 1));
  set_bytes(01764, 6, 0);  // out of range
  rig.run_one(0);
  EXPECT_EQ(first_lane(rig), four_floats(0, 0, 0, 1));

  set_bytes(07456, 4);  // z, y, x, w
  for (int i = 0; i < 4; ++i) rig.v(i).fill(i + 1);
  rig.run_one(1);
  EXPECT_EQ(first_element(rig)[0], 0x04'01'02'03);
}

TEST(BufferFormats, RefuseWhatTheHardwareLeavesUndefined) {
  MemoryRig rig("gfx803", "buffer_store_format_x v0, off, s[8:11], 0");
  for (const auto& [data_format, number_format] : {std::pair{15, 4}, {1, 7}, {4, 2}}) {
    rig.set_resource(rig.address(kBufferA), 16, 0, number_format << 12 | data_format << 15);
    EXPECT_THAT([&] { rig.run(); }, testing::ThrowsMessage<Fault>(testing::HasSubstr("cannot be stored")));
  }
}

}  // namespace
}  // namespace gcnsim::test
