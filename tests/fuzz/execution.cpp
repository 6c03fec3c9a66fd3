// An input is a Scene, then machine code to run in it. Buffers, LDS, GDS, scratch and registers are each a block
// of their own with poison or guard pages around it, so AddressSanitizer reports a kernel that gets out of one.

#include <cstddef>
#include <numeric>

#include "frontend/support/binary.h"
#include "tests/fuzz/samples.h"
#include "tests/fuzz/scene.h"
#include "tests/support/assembler.h"

namespace gcnsim::fuzz {
namespace {

// Without the flags that record exceptions.
// Without the flags of exceptions, which x86 keeps in the low bits.
unsigned host_float_mode() { return isa::HostFloatMode::control_word() & ~0x3fU; }

sim::Device with_policies(sim::Device device, std::size_t number) {
  for (const sim::Choice& choice : sim::choices()) {
    const std::vector<sim::Alternative> alternatives = choice.alternatives();
    device.*choice.field = alternatives[number % alternatives.size()].name;
    number /= alternatives.size();
  }
  return device;
}

sim::RunOptions options_of(const Scene& scene) {
  constexpr sim::Cycle kMaxCycles = 4000;
  constexpr std::array kModes{sim::Mode::kFunctional, sim::Mode::kTimed, sim::Mode::kTimed, sim::Mode::kSampled};
  return {.mode = kModes[scene.mode], .max_cycles = kMaxCycles, .run_ahead = scene.mode != 2};
}

class ExecutionFuzzer final : public Fuzzer {
 public:
  ExecutionFuzzer() {
    // Between them, these have every generation and feature.
    for (const char* name : {"gfx600", "gfx701", "gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942"}) {
      const isa::Target& target = test::target_named(name);
      chips_.push_back({tiny_device(target), scene_prologue(target),
                        std::string(frontend::as_text(test::assemble(target, "s_endpgm")))});
    }
  }

  Inputs seeds() const override {
    Inputs seeds;
    std::minstd_rand random;
    for (std::size_t chip = 0; chip < chips_.size(); ++chip) {
      for (const std::string& code : assembled_rows(*chips_[chip].device.target, kSceneRegisters)) {
        Scene scene = sound_scene(random);
        scene.target = chip;
        seeds.push_back(frontend::bytes_of(scene) + code);
      }
    }
    return seeds;
  }

  // A byte that is inserted or removed would shift all that follows out of its field.
  std::size_t mutate(std::span<std::uint8_t> room, std::size_t size, unsigned seed) const override {
    if (size <= sizeof(Scene)) return Fuzzer::mutate(room, size, seed);
    std::minstd_rand random(seed);
    const std::span<std::uint8_t> code = room.subspan(sizeof(Scene));
    const std::size_t code_bytes = size - sizeof(Scene);
    if (random() % 4 == 0) return sizeof(Scene) + Fuzzer::mutate(code, code_bytes, seed);
    Scene scene;
    std::memcpy(&scene, room.data(), sizeof scene);
    while (random() % 3 != 0) vary_a_register(scene, random);
    std::memcpy(room.data(), &scene, sizeof scene);
    while (random() % 2 != 0) code[random() % code_bytes] ^= 1 << random() % 8;
    if (random() % 3 == 0) room[random() % offsetof(Scene, m0)] = random();
    return size;
  }

  void test(std::string_view input) const override {
    const auto scene = frontend::read_at<Scene>(input, 0);
    const std::string_view code = input.substr(sizeof scene, (input.size() - sizeof scene) / 4 * 4);
    const Chip& chip = chips_[scene.target % chips_.size()];
    sim::Gpu gpu(with_policies(chip.device, scene.policies));
    const StagedScene staged(gpu, scene, chip.prologue + std::string(code) + chip.ending);

    const unsigned float_mode = host_float_mode();
    if (scene.checked) succeeds([&] { gpu.check(staged.launch(), options_of(scene)); });
    succeeds([&] {
      const sim::Statistics run = gpu.run(staged.launch(), options_of(scene));
      require(run.counters.groups == staged.launch().group_count(), "every group ran");
      require(std::reduce(run.stalls.begin(), run.stalls.end()) == run.wave_cycles, "each cycle has one reason");
    });
    require(host_float_mode() == float_mode, "the host gets its float mode back");
    require(staged.read_only_buffer_is_intact(), "no kernel changes a read-only buffer");
  }

 private:
  struct Chip {
    sim::Device device;
    std::string prologue;
    std::string ending;
  };

  std::vector<Chip> chips_;
};

}  // namespace

std::unique_ptr<Fuzzer> execution_fuzzer() { return std::make_unique<ExecutionFuzzer>(); }

}  // namespace gcnsim::fuzz
