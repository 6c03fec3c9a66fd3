// Launch, study and device files. They are only read: no launch is built, so none starts its compiler.

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "frontend/device/device_file.h"
#include "frontend/options/launch_file.h"
#include "frontend/options/study_file.h"
#include "frontend/support/files.h"
#include "frontend/support/strings.h"
#include "tests/fuzz/samples.h"

namespace gcnsim::fuzz {
namespace {

Inputs with_toml_words(Inputs keys) {
  keys.insert(keys.end(), {" = ", "\"\"\"", "'''", "\\u0000", "[[", "]]", "{", "}", "true", "nan", "-inf", "1e99",
                           "0x7f", "1979-05-27T07:32:00Z", "9223372036854775807", "\r\n", "\xef\xbb\xbf"});
  return keys;
}

class LaunchFuzzer final : public Fuzzer {
 public:
  LaunchFuzzer() { frontend::write_file_atomically("k.toml", {"file = 'k.cl'"}); }

  Inputs seeds() const override {
    Inputs seeds{
        "file = 'k.s'\noffset = [1, 2]\nbuild_options = ['-a \"b c\"']\nvgprs = [24, 32]\nwarm = true\n"
        "[set]\nl1.kib = 32\nscheduler = 'oldest'\n[buffers]\npool = 'int[4]'\n[dumps]\npool = 'out.npy'",
        "profile = true\nlaunch = ['k.toml', {file = 'k.cl', name = 'other', global = '8x8'}]\n"
        "[vary]\nl1.kib = [16, 32]\ndevice = 'mi50'"};
    for (const std::filesystem::path& file : workload_launch_files()) seeds.push_back(frontend::read_text_file(file));
    return seeds;
  }

  Inputs dictionary() const override {
    return with_toml_words({"dimensions", "dynamic_lds", "includes", "compiler", "sgprs", "reserve_vgprs", "mode",
                            "max_cycles", "[[launch]]"});
  }

  void test(std::string_view input) const override {
    // A study opens the launch files that it names.
    if (!may_leave_folder(input)) succeeds([&] { frontend::parse_study_file(input, "study.toml"); });
    frontend::ParsedLaunch spec = frontend::parse_launch_file(input, "launch.toml");
    succeeds([&] { sim::validate(frontend::with_settings(device_, spec.run.settings)); });

    spec.launch.dimensions = 3;
    frontend::ParsedLaunch again;
    // Two values for one name cannot be written as a table.
    if (!succeeds([&] { again = frontend::parse_launch_file(frontend::launch_file_text(spec), "launch.toml"); }))
      return;
    require(again.compile.file == spec.compile.file && again.compile.kernel == spec.compile.kernel &&
                again.launch.global == spec.launch.global && again.launch.local == spec.launch.local &&
                again.launch.offset == spec.launch.offset && again.launch.args == spec.launch.args &&
                again.launch.buffers == spec.launch.buffers,
            "a launch that is written reads back");
  }

 private:
  sim::Device device_ = frontend::load_device(frontend::kDefaultDevice).device;
};

class DeviceFuzzer final : public Fuzzer {
 public:
  Inputs seeds() const override {
    Inputs seeds{frontend::to_toml(frontend::load_device(frontend::kDefaultDevice))};
    for (const frontend::DeviceFile& card : frontend::built_in_devices())
      seeds.push_back(fmt::format("base = '{}'\nname = 'mine'\ncus = {{ value = 2, assumed = 'why' }}\n[l1]\nkib = 32",
                                  card.device.name));
    return seeds;
  }

  Inputs dictionary() const override { return with_toml_words(frontend::device_keys()); }

  void test(std::string_view input) const override {
    const frontend::DeviceFile original = load(input);
    sim::Device device;
    require(succeeds([&] { device = load(frontend::to_toml(original)).device; }),
            "a device that is written can be read");
    for (const sim::Parameter& parameter : sim::parameters())
      require(parameter.get(device) == parameter.get(original.device), "a device that is written reads back");
  }

 private:
  static frontend::DeviceFile load(std::string_view text) {
    std::ofstream("device.toml") << text;
    return frontend::load_device("device.toml");
  }
};

}  // namespace

std::unique_ptr<Fuzzer> launch_fuzzer() { return std::make_unique<LaunchFuzzer>(); }
std::unique_ptr<Fuzzer> device_fuzzer() { return std::make_unique<DeviceFuzzer>(); }

}  // namespace gcnsim::fuzz
