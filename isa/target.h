#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace gcnsim::isa {

enum class Generation : std::uint8_t { kGfx6, kGfx7, kGfx8, kGfx9 };
inline constexpr int kGenerations = 4;

// What sets a chip's instruction set apart from others of its generation.
enum class Feature : std::uint8_t {
  kNone = 0,
  kMadMix = 1 << 0,        // v_mad_mix*
  kFmaMix = 1 << 1,        // v_fma_mix*, on the same opcodes
  kDeepLearning = 1 << 2,  // dot products, v_fmac_f32 and v_xnor_b32
  kUnpackedD16 = 1 << 3,   // 16-bit format accesses take a whole VGPR per component
  kXnack = 1 << 4,         // has the xnack_mask register
};

constexpr Feature operator|(Feature a, Feature b) {
  return static_cast<Feature>(static_cast<std::uint8_t>(a) | static_cast<std::uint8_t>(b));
}

// A processor as the compiler knows it.
struct Target {
  std::string_view name;  // "gfx803"
  Generation generation;
  std::uint8_t elf_machine;  // EF_AMDGPU_MACH
  Feature features = Feature::kNone;

  constexpr bool has(Feature wanted) const { return (features | wanted) == features; }
};

std::span<const Target> targets();
// Null if `name` is not a GCN target.
const Target* find_target(std::string_view name);

}  // namespace gcnsim::isa
