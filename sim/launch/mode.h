#pragma once

#include <array>
#include <cstdint>

namespace gcnsim::sim {

// Sizes or ids in x, y and z.
using Dim3 = std::array<std::uint32_t, 3>;

// Among launches that overlap: which gets the room on a CU first, and whose waves issue first.
enum class Priority : std::int8_t { kLow = -1, kNormal, kHigh };

enum class Mode : std::uint8_t {
  kTimed,       // every instruction is timed
  kFunctional,  // results only
  kSampled,     // parts are timed, and the rest is estimated from them
};

}  // namespace gcnsim::sim
