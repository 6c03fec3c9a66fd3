#pragma once

#include <cstdint>

namespace gcnsim::sim {

// A physical address divided by the line size. It may wrap: only timing depends on it.
using Line = std::uint32_t;
inline constexpr Line kNoLine = ~Line{0};

// A bit for each sixteenth of a line.
using LineParts = std::uint16_t;
inline constexpr int kLineParts = 16;
inline constexpr LineParts kWholeLine = 0xffff;

// What one instruction does to one line.
struct LineAccess {
  Line line;
  LineParts parts;        // the parts that a store writes
  std::uint16_t repeats;  // for an atomic: how often it hits the line's busiest address
};

}  // namespace gcnsim::sim
