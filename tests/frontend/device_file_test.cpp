#include "frontend/device/device_file.h"

#include <gmock/gmock.h>

#include "frontend/support/files.h"
#include "isa/error.h"

namespace gcnsim::frontend {
namespace {

using testing::HasSubstr;

DeviceFile device_from_text(std::string_view text) {
  const std::filesystem::path path =
      std::filesystem::path(testing::TempDir()) /
      (std::string(testing::UnitTest::GetInstance()->current_test_info()->name()) + " é.toml");
  write_file_atomically(path, {text});
  const std::unique_ptr<const std::filesystem::path, void (*)(const std::filesystem::path*)> removal(
      &path, [](const std::filesystem::path* file) { std::filesystem::remove(*file); });
  return load_device(path.string());
}

template <typename Load>
std::string refusal_of(Load load) {
  try {
    load();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(DeviceFile, EveryBuiltInParameterSaysWhereItComesFrom) {
  std::vector<std::string> names;
  for (const DeviceFile& card : built_in_devices()) {
    names.push_back(card.device.name);
    EXPECT_NO_THROW(sim::validate(card.device));
    for (const sim::Parameter& parameter : sim::parameters()) {
      EXPECT_THAT(card.sources.at(std::string(parameter.key)),
                  testing::MatchesRegex("(documented|measured|calibrated|assumed): .+"));
    }
  }
  EXPECT_THAT(names, testing::ElementsAre("hd7970", "r9-290x", "r9-nano", "rx580", "vega64", "mi50"));
}

TEST(DeviceFile, ChipsAndTargetsNameDevices) {
  EXPECT_EQ(load_device("MI50").device.cus, 60);
  EXPECT_EQ(load_device("fiji").device.name, "r9-nano");
  EXPECT_EQ(load_device("Vega 10").device.name, "vega64");
  EXPECT_EQ(load_device("gfx803").device.name, "r9-nano");
  for (const isa::Target& target : isa::targets()) EXPECT_EQ(load_device(target.name).device.target, &target);
}

TEST(DeviceFile, PrintedDeviceLoadsAsTheSame) {
  const std::vector<std::string> settings{"dram.gb_per_s=100.25", "scheduler=round-robin",
                                          "description=a \"quoted\"\nline"};
  for (const DeviceFile& card : built_in_devices()) {
    const DeviceFile original = load_device(card.device.name, settings);
    const DeviceFile copy = device_from_text(to_toml(original));
    EXPECT_EQ(copy.description, original.description);
    EXPECT_EQ(copy.device.scheduler, "round-robin");
    EXPECT_EQ(copy.device.target, card.device.target);
    for (const sim::Parameter& parameter : sim::parameters()) {
      EXPECT_EQ(parameter.get(copy.device), parameter.get(original.device)) << parameter.key;
    }
  }
}

TEST(DeviceFile, FileChangesItsBase) {
  const sim::Device device = device_from_text(
                                 "\xef\xbb\xbf"
                                 "format = 1\r\nbase = \"rx580\"\r\n\"l1.kib\" = 32\r\n[simd]\r\nvgprs = 512\r\n")
                                 .device;
  EXPECT_EQ(std::tie(device.cus, device.simd_vgprs, device.l1_kib), std::tuple(36, 512, 32));
}

TEST(DeviceFile, BadFileIsRefusedWithItsLine) {
  const auto refusal = [](std::string_view text) { return refusal_of([&] { device_from_text(text); }); };
  EXPECT_THAT(refusal("base = 'mi50'\n[simd]\nvgpr = 512"),
              testing::AllOf(HasSubstr(".toml:3"), HasSubstr("simd.vgprs")));
  EXPECT_THAT(refusal("base = 'mi50'\ncus = 'many'"), HasSubstr(".toml:2: cus takes a number"));
  EXPECT_THAT(refusal("base = 'mi50'\ncus = = 2"), HasSubstr(".toml:2"));
  EXPECT_THAT(refusal("format = 2\nbase = 'mi50'"), HasSubstr("format 1"));
  EXPECT_THAT(refusal("cus = 4"), HasSubstr("target is missing"));
  EXPECT_THAT(refusal("base = 'gfx9'\ntarget = 'gfx900'"), HasSubstr("cus is missing"));
}

TEST(DeviceFile, ImpossibleSettingIsRefused) {
  const auto refusal = [](const std::string& setting) {
    return refusal_of([&] { load_device("mi50", {&setting, 1}); });
  };
  EXPECT_THAT(refusal("cus=0"), HasSubstr("cus must be between 1"));
  EXPECT_THAT(refusal("cus=1.5"), HasSubstr("whole number"));
  EXPECT_THAT(refusal("cus=nan"), HasSubstr("cus must be between"));
  EXPECT_THAT(refusal("cus"), HasSubstr("KEY=VALUE"));
  EXPECT_THAT(refusal("l1.ways=3"), HasSubstr("whole number of sets"));
  EXPECT_THAT(refusal("scheduler=fastest"), HasSubstr("oldest, round-robin"));
  EXPECT_THAT(refusal("target=gfx1030"), HasSubstr("not a GCN target"));
  EXPECT_THAT(refusal_of([] { load_device("mi05"); }), HasSubstr("unknown device 'mi05'"));
}

}  // namespace
}  // namespace gcnsim::frontend
