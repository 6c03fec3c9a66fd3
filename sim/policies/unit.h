#pragma once

#include <cstddef>
#include <cstdint>

namespace gcnsim::sim {

// The unit that an instruction issues to. In its turn, a SIMD issues at most one instruction to each of the first five.
enum class Unit : std::uint8_t {
  kValu,
  kScalar,  // the scalar ALU and scalar memory share a slot
  kBranch,
  kVectorMemory,
  kLds,
  kSync,    // s_barrier and s_endpgm, for any number of waves at once
  kBuffer,  // waits and the like, which retire in the wave's own instruction buffer
};
inline constexpr std::size_t kUnits = static_cast<std::size_t>(Unit::kBuffer) + 1;

constexpr std::size_t index(Unit unit) { return static_cast<std::size_t>(unit); }

}  // namespace gcnsim::sim
