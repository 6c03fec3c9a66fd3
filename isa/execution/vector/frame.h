#pragma once

#include <array>

#include "isa/error.h"
#include "isa/execution/scalar_operands.h"
#include "isa/execution/vector/lane_types.h"
#include "isa/execution/vector/registers.h"

namespace gcnsim::isa::valu {

inline constexpr int kMaxSources = 3;

// The working state of one vector instruction as it executes. It lives on the handler's stack, and nothing in it is
// initialised until it is needed.
struct Frame {
  Frame(Wave& running, const Instruction& current, HostPath host_path)
      : wave(running), instruction(current), path(host_path), active(running.exec()) {}

  // Points source[index] at the operand's 64 lanes, before any modifier.
  void fetch(int index, Type type) {
    const Operand& operand = instruction.src[index];
    auto& copy = staged[index];
    source[index] = copy.data();
    if (type == Type::kB128 && operand.kind != OperandKind::kVector) throw Fault("a 128-bit source must be in VGPRs");
    if (type == Type::kMask) {
      spread_mask(copy[0], read_scalar64(wave, operand));
    } else if (operand.kind == OperandKind::kVector) {
      source[index] = &wave.vgpr[operand.code];
    } else if (dwords(type) == 1) {
      broadcast(copy[0], read_scalar(wave, operand));
    } else {
      const U64 value = read_scalar64(wave, operand, type);
      broadcast(copy[0], static_cast<U32>(value));
      broadcast(copy[1], static_cast<U32>(value >> 32));
    }
  }

  Wave& wave;
  const Instruction& instruction;
  HostPath path;
  LaneMask active;     // the lanes to write: EXEC, less those that DPP disables
  FloatMode f16_mode;  // set only in rows with an f16 operand
  std::array<const VectorRegister*, kMaxSources> source;
  std::array<std::array<VectorRegister, 2>, kMaxSources> staged;  // sources that are not an unmodified VGPR
  std::array<VectorRegister, 4> result;
  VectorRegister flags;
};

// The passes that all rows share. They stay out of line so that a row instantiates only its own loop.

// Applies DPP, SDWA, op_sel, abs and neg to the fetched sources, and widens f16.
[[gnu::noinline]] void stage_sources(Frame& frame);
// The same for 32- and 64-bit sources of VOP3, which have only abs and neg.
[[gnu::noinline]] void stage_signs(Frame& frame);
// For the path that flushes in software. They take the denormals out of the float sources, and out of the result.
[[gnu::noinline]] void flush_sources(Frame& frame);
[[gnu::noinline]] void flush_result(Frame& frame);

// Moves source 0 across lanes, and takes the lanes that DPP disables out of `active`.
[[gnu::noinline]] void apply_dpp(Frame& frame);
// Makes each NaN result the first NaN source, quieted, or else the default NaN. The host would pick by
// an operand order that is the compiler's choice.
[[gnu::noinline]] void settle_nans(Frame& frame);
// Applies omod and a float's clamp, rounds f16, positions a sub-dword result, and writes the active lanes.
[[gnu::noinline]] void write_result(Frame& frame, bool to_high_half);
// Writes the active lanes of a result that needs nothing else.
[[gnu::noinline]] void write_active_lanes(Frame& frame);

// Compiles a pass for each host path, and runs the one that the frame uses.
template <auto kPass, typename... Arguments>
void run_pass(Frame& frame, Arguments... arguments) {
  kOnEachPath<kPass, Frame&, Arguments...>.on(frame.path)(frame, arguments...);
}

}  // namespace gcnsim::isa::valu
