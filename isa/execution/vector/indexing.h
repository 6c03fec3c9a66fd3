#pragma once

#include <array>
#include <cstdint>

#include "isa/execution/wave.h"

namespace gcnsim::isa::valu {

// What is added to the numbers of an instruction's VGPRs.
struct VgprOffsets {
  std::array<std::uint32_t, 3> src{};
  std::uint32_t dst = 0;
};

// Runs `handler` with the offsets added. If admits_index() tolerates a register beyond the wave's allocation, such a
// source reads v0 and such a destination cancels the instruction, as on the hardware.
void run_with_offsets(Wave& wave, const Instruction& instruction, const VgprOffsets& offsets, Handler handler);

}  // namespace gcnsim::isa::valu
