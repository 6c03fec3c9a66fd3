#include <fmt/format.h>

#include "isa/error.h"
#include "isa/execution/vector/frame.h"
#include "isa/host/compare.h"

namespace gcnsim::isa::valu {
namespace {

constexpr int kRowLanes = 16;
constexpr int kBankLanes = 4;
constexpr int kNoLane = -1;

// The values of dpp_ctrl. Values below the first are quad permutations; a row shift adds its distance to its value.
enum DppControl : std::uint16_t {
  kRowShiftLeft = 0x100,
  kRowShiftRight = 0x110,
  kRowRotateRight = 0x120,
  kWaveShiftLeft = 0x130,
  kWaveRotateLeft = 0x134,
  kWaveShiftRight = 0x138,
  kWaveRotateRight = 0x13c,
  kRowMirror = 0x140,
  kRowHalfMirror = 0x141,
  kRowBroadcast15 = 0x142,
  kRowBroadcast31 = 0x143,
  kRowNewBroadcast = 0x150,  // plus the lane of each row to read
};

// The lane that each lane reads, or a negative number.
void find_dpp_origins(Lanes<int>& origins, int control) {
  const auto each = [&](auto origin_of) {
    for (int lane = 0; lane < kLanes; ++lane) origins[lane] = origin_of(lane);
  };
  const int distance = control % kRowLanes;
  if (control < kRowShiftLeft) return each([=](int lane) { return (lane & ~3) | (control >> 2 * (lane & 3) & 3); });
  if (control - distance == kRowNewBroadcast) return each([=](int lane) { return (lane & -kRowLanes) + distance; });
  switch (control < kWaveShiftLeft && distance != 0 ? control - distance + 1 : control) {
    case kRowShiftLeft + 1:
      return each([=](int lane) { return lane % kRowLanes + distance < kRowLanes ? lane + distance : kNoLane; });
    case kRowShiftRight + 1:
      return each([=](int lane) { return lane % kRowLanes >= distance ? lane - distance : kNoLane; });
    case kRowRotateRight + 1:
      return each([=](int lane) { return (lane & -kRowLanes) | ((lane - distance) & (kRowLanes - 1)); });
    case kWaveShiftLeft:
      return each([](int lane) { return lane + 1 < kLanes ? lane + 1 : kNoLane; });
    case kWaveRotateLeft:
      return each([](int lane) { return (lane + 1) % kLanes; });
    case kWaveShiftRight:
      return each([](int lane) { return lane - 1; });
    case kWaveRotateRight:
      return each([](int lane) { return (lane + kLanes - 1) % kLanes; });
    case kRowMirror:
      return each([](int lane) { return lane ^ (kRowLanes - 1); });
    case kRowHalfMirror:
      return each([](int lane) { return lane ^ (kRowLanes / 2 - 1); });
    case kRowBroadcast15:
      return each([](int lane) { return (lane & -kRowLanes) - 1; });
    case kRowBroadcast31:
      return each([](int lane) { return (lane & -2 * kRowLanes) - 1; });
    default:
      throw Fault(fmt::format("DPP control {:#x} is reserved", control));
  }
}

LaneMask lanes_in_dpp_masks(const VectorModifiers& modifiers) {
  LaneMask rows = 0;
  LaneMask banks = 0;
  for (int i = 0; i < 4; ++i) {
    if ((modifiers.row_mask >> i & 1) != 0) rows |= LaneMask{0xffff} << kRowLanes * i;
    if ((modifiers.bank_mask >> i & 1) != 0) banks |= LaneMask{0x000f000f000f000f} << kBankLanes * i;
  }
  return rows & banks;
}

void move_across_lanes(Frame& frame) {
  const VectorModifiers& modifiers = frame.instruction.vector;
  Lanes<int> origins;
  find_dpp_origins(origins, modifiers.dpp_control);

  // A lane that EXEC disables is an invalid source, like one beyond the row.
  const auto low_exec = static_cast<U32>(frame.active);
  const auto high_exec = static_cast<U32>(frame.active >> 32);
  const int count = frame.instruction.src[0].dwords;
  VectorRegister* moved = &frame.staged[0][2 - count];
  VectorRegister readable;
#pragma GCC ivdep
  for (int lane = 0; lane < kLanes; ++lane) {
    const int origin = origins[lane];
    const U32 enabled = (origin < 32 ? low_exec : high_exec) >> (origin & 31) & 1;
    readable[lane] = origin < 0 ? 0 : -enabled;
  }
  for (int i = 0; i < count; ++i) {
    const VectorRegister& input = frame.source[0][i];
    for (int lane = 0; lane < kLanes; ++lane) moved[i][lane] = input[origins[lane] & (kLanes - 1)] & readable[lane];
  }

  frame.source[0] = moved;
  frame.active &=
      lanes_in_dpp_masks(modifiers) & (modifiers.bound_ctrl ? kAllLanes : gather_mask(readable, frame.path));
}

}  // namespace

void apply_dpp(Frame& frame) { run_pass<move_across_lanes>(frame); }

}  // namespace gcnsim::isa::valu
