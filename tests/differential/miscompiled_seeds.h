// The generated kernels that LLVM 19 compiles wrongly when it optimises. docs/internals/conformance.md shows each bug.
// A seed belongs here only if its assembly is wrong. Any change to the generator's random stream voids the lists.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace gcnsim::test {

// In `a | ~b` of 64 bits, where b's high half is zero, the result's high half is a's instead of all ones.
inline constexpr auto kWrongOrNotSeeds =
    std::to_array<std::uint32_t>({290, 431, 491, 593, 663, 694, 783, 789, 895, 923, 1145, 1318, 1354, 1425, 1605});
// An unsigned 64-bit division is narrowed although an operand is a sign-extended negative number.
inline constexpr auto kNarrowedDivisionSeeds =
    std::to_array<std::uint32_t>({469, 624, 978, 1167, 1305, 1373, 1384, 1542, 1891});
// On gfx8, saturating arithmetic with a literal loses its clamp bit.
inline constexpr auto kLostClampSeeds = std::to_array<std::uint32_t>({426, 1098, 1481, 1906});
// From gfx8, an SDWA operand extends a signed byte to 32 bits where 16 are meant.
inline constexpr auto kOverextendedByteSeeds = std::to_array<std::uint32_t>({1071, 1394, 1686, 1769});

inline bool is_miscompiled(std::uint32_t seed) {
  const auto is_in = [seed](const auto& seeds) { return std::ranges::find(seeds, seed) != seeds.end(); };
  return is_in(kWrongOrNotSeeds) || is_in(kNarrowedDivisionSeeds) || is_in(kLostClampSeeds) ||
         is_in(kOverextendedByteSeeds);
}

}  // namespace gcnsim::test
