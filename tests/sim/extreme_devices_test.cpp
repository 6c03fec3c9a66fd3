#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "isa/error.h"
#include "tests/sim/kernel_bench.h"

namespace gcnsim::test {
namespace {

constexpr std::uint32_t kSwappingGroups = 3;
constexpr std::uint32_t kSwappingItems = 128;

// Through every unit: each group's two waves swap their words in LDS, and add the last word of the data.
constexpr std::string_view kSwapHalves = R"(
  s_mov_b32 m0, -1
  s_load_dword s8, s[4:5], 0x600
  v_lshlrev_b32 v1, 2, v0
  v_lshl_add_u32 v2, s6, 9, v1
  global_load_dword v3, v2, s[4:5]
  v_xor_b32 v4, 256, v1
  s_waitcnt vmcnt(0) lgkmcnt(0)
  ds_write_b32 v1, v3
  s_waitcnt lgkmcnt(0)
  s_barrier
  ds_read_b32 v3, v4
  s_sleep 1
  s_branch add
  s_nop 0
add:
  s_waitcnt lgkmcnt(0)
  v_add_u32 v3, s8, v3
  global_store_dword v2, v3, s[4:5])";

void expect_swapped_halves(const sim::Device& device, const std::vector<std::byte>& code) {
  constexpr std::uint32_t kWords = kSwappingGroups * kSwappingItems;
  KernelBench bench(device, code);
  bench.launch.lds_bytes = 4 * kSwappingItems;
  for (std::uint32_t word = 0; word <= kWords; ++word) bench.data(word) = word;
  EXPECT_GT(bench.run(kSwappingGroups, kSwappingItems).cycles, 0);
  for (std::uint32_t word = 0; word < kWords; ++word) ASSERT_EQ(bench.data(word), (word ^ 64) + kWords);
}

std::string refusal_of_settings(const std::vector<std::string>& settings) {
  try {
    device_with("mi50", settings);
    return {};
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(ExtremeDevices, EveryValueOfEveryParameterRunsProperlyOrIsRefusedByItsKey) {
  const sim::Device small = device_with("mi50", {"cus=2", "l2.slices=2", "l2.slice_kib=64"});
  const std::vector<std::byte> code = assemble_kernel(small, kSwapHalves);
  for (const sim::Parameter& parameter : sim::parameters()) {
    std::set<double> accepted;
    for (const double value :
         {parameter.get(small), 0.0, 1.0, -1.0, 0.5, 3.0, 33.0, parameter.least, parameter.most - 1, parameter.most,
          parameter.most + 1, 0x1p31, 1e300, HUGE_VAL, std::nan("")}) {
      if (!std::isnan(value) && accepted.contains(value)) continue;
      SCOPED_TRACE(fmt::format("{} = {}", parameter.key, value));
      try {
        sim::Device device = small;
        parameter.set(device, value);
        for (const char* policy : {"oldest", "two-level", "cache-conscious"}) {
          device.scheduler = policy;
          expect_swapped_halves(device, code);
        }
        accepted.insert(value);
        EXPECT_TRUE(value >= parameter.least && value <= parameter.most);
      } catch (const InputError& error) {
        EXPECT_THAT(error.what(), testing::HasSubstr(std::string(parameter.key)));
      }
    }
    EXPECT_THAT(accepted, testing::Contains(parameter.get(small))) << parameter.key;
  }
}

TEST(ExtremeDevices, ValuesThatWouldExhaustMemoryTogetherAreRefused) {
  EXPECT_THAT(refusal_of_settings({"cus=1024", "l1.kib=65536"}),
              testing::HasSubstr("1024 caches of l1.kib = 65536, the device passes the limit of 8388608 cache lines"));
  EXPECT_THAT(refusal_of_settings({"l2.slices=256", "l2.slice_kib=65536"}), testing::HasSubstr("l2.slice_kib"));
  EXPECT_THAT(refusal_of_settings({"cus=1024", "simd.wave_slots=64"}), testing::HasSubstr("limit on wave slots"));
  EXPECT_EQ(refusal_of_settings({"cus=1024", "simd.wave_slots=20", "l1.kib=128", "l2.slice_kib=16384"}), "");
}

}  // namespace
}  // namespace gcnsim::test
