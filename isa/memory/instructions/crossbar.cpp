// DS instructions that pass values between lanes.

#include <bit>

#include "isa/memory/instructions/data_share.h"
#include "isa/memory/transfer/lane_blocks.h"

namespace gcnsim::isa {
namespace {

// Each active lane takes the value of the lane that `source_of` names, or 0 if that one is idle.
template <typename SourceOf>
void pull_from_lanes(Wave& wave, const Instruction& instruction, const Operand& data, SourceOf source_of) {
  reset_record(*wave.machine, kDwordBytes);
  VectorRegister offered{};
  copy_row(&offered, &wave.vgpr[data.code], wave.exec());
  VectorRegister& dst = wave.vgpr[instruction.dst.code];
  for_each_lane_unrolled(wave.exec(), [&](int lane) { dst[lane] = offered[source_of(lane)]; });
}

std::uint32_t lane_addressed(const Wave& wave, const Instruction& instruction, int lane) {
  return (wave.vgpr[instruction.src[kAddress].code][lane] + instruction.immediate) / kDwordBytes % kLanes;
}

std::uint32_t reverse_five_bits(std::uint32_t bits) {
  return (bits & 1) << 4 | (bits & 2) << 2 | (bits & 4) | (bits >> 2 & 2) | (bits >> 4 & 1);
}

}  // namespace

void swizzle_lanes(Wave& wave, const Instruction& instruction) {
  const std::uint32_t pattern = instruction.immediate;
  const std::uint32_t mask = pattern & 31;
  const bool has_more_modes = instruction.generation == Generation::kGfx9;
  // Every pattern stays within a 32-lane half of the wave.
  const auto within_halves = [&](auto source_of) {
    pull_from_lanes(wave, instruction, instruction.src[kAddress],
                    [&](std::uint32_t lane) { return (lane & 32) | (source_of(lane & 31) & 31); });
  };
  if (has_more_modes && pattern >= 0xe000) {  // a step of an FFT
    within_halves([=](std::uint32_t lane) { return reverse_five_bits(lane) >> std::popcount(mask) | (lane & mask); });
  } else if (has_more_modes && pattern >= 0xc000) {  // a rotation
    const std::uint32_t distance = (pattern & 0x400) != 0 ? -(pattern >> 5) : pattern >> 5;
    within_halves([=](std::uint32_t lane) { return (lane & mask) | ((lane + distance) & ~mask); });
  } else if (pattern >= 0x8000) {  // any order within four lanes
    within_halves([=](std::uint32_t lane) { return (lane & ~3U) | (pattern >> lane % 4 * 2 & 3); });
  } else {
    within_halves([=](std::uint32_t lane) { return ((lane & mask) | pattern >> 5) ^ pattern >> 10; });
  }
}

void permute_backward(Wave& wave, const Instruction& instruction) {
  pull_from_lanes(wave, instruction, instruction.src[kData],
                  [&](int lane) { return lane_addressed(wave, instruction, lane); });
}

void permute_forward(Wave& wave, const Instruction& instruction) {
  reset_record(*wave.machine, kDwordBytes);
  const VectorRegister& data = wave.vgpr[instruction.src[kData].code];
  VectorRegister received{};
  for_each_lane(wave.exec(), [&](int lane) { received[lane_addressed(wave, instruction, lane)] = data[lane]; });
  copy_row(&wave.vgpr[instruction.dst.code], &received, wave.exec());
}

}  // namespace gcnsim::isa
