#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <string>

#include "sim/gpu/gpu.h"
#include "tests/support/random_assembly.h"

// The surroundings in which random instructions run. Random registers would make every access fault at its first
// check, so a register starts near a landmark: a buffer's address, the end of LDS, the word of a buffer resource.
namespace gcnsim::fuzz {

// Those that get a value.
inline constexpr test::RegisterCounts kSceneRegisters{.vgprs = 12, .sgprs = 20};

// Any bytes are a valid scene.
struct Scene {
  struct Register {
    std::uint8_t landmark : 5;
    std::uint8_t lane_pattern : 3;
    std::int8_t distance;
  };

  std::uint8_t target;
  std::uint8_t mode : 2;
  std::uint8_t portable : 1;
  std::uint8_t forgives_overruns : 1;
  std::uint8_t checked : 1;
  std::uint8_t groups : 1;
  std::uint8_t spare_vgprs : 2;
  std::uint8_t group_items;
  std::uint8_t policies;
  std::uint8_t float_mode;
  std::uint8_t lds_granules : 2;
  std::uint8_t scratch_dwords : 6;
  std::array<std::uint32_t, 2> idle_lanes;
  Register m0;
  std::array<Register, kSceneRegisters.sgprs> sgprs;
  std::array<Register, kSceneRegisters.vgprs> vgprs;
};

// One wave, whose SGPR quads are resources and whose VGPR pairs are addresses, or else small offsets.
Scene sound_scene(std::minstd_rand& random);

void vary_a_register(Scene& scene, std::minstd_rand& random);

// The code that loads a scene's registers. Runs the assembler.
std::string scene_prologue(const isa::Target& target);

// A scene in a device's memory, and a launch of `code`, which starts with the prologue.
class StagedScene {
 public:
  StagedScene(sim::Gpu& gpu, const Scene& scene, std::string_view code);

  const sim::Launch& launch() const { return launch_; }
  bool read_only_buffer_is_intact() const;

 private:
  isa::Address place(std::string name, std::string_view contents);

  isa::AddressSpace& memory_;
  isa::Address read_only_;
  sim::Launch launch_;
};

}  // namespace gcnsim::fuzz
