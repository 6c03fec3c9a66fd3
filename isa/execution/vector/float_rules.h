#pragma once

#include "isa/execution/vector/lane_types.h"

namespace gcnsim::isa::valu {

constexpr bool keeps_inputs(Denormals denormals) { return (static_cast<unsigned>(denormals) & 1) != 0; }
constexpr bool keeps_outputs(Denormals denormals) { return (static_cast<unsigned>(denormals) & 2) != 0; }

// The ways in which an opcode departs from MODE and from the shared passes of frame.h.
struct FloatRules {
  bool fixes_rounding = false;
  Rounding rounding = Rounding::kNearestEven;
  bool flushes_f32 = false;  // inputs and outputs
  bool flushes_f16 = false;
  bool keeps_inputs = false;
  bool chooses_nan = false;  // the expression picks among bits, so its NaNs and denormals are left as they are
  // The expression may return NaN for a lane that needs its slow path. All lanes are then computed again with
  // Context::thorough set.
  bool retries_on_nan = false;
  bool writes_high_half = false;
};

inline constexpr FloatRules kFlushesF32{.flushes_f32 = true};
inline constexpr FloatRules kFlushesF16{.flushes_f16 = true};
inline constexpr FloatRules kKeepsInputs{.keeps_inputs = true};
inline constexpr FloatRules kRoundsToNearest{.fixes_rounding = true};
inline constexpr FloatRules kRoundsTowardZero{.fixes_rounding = true, .rounding = Rounding::kTowardZero};
inline constexpr FloatRules kChoosesNan{.chooses_nan = true};
inline constexpr FloatRules kRetriesOnNan{.chooses_nan = true, .retries_on_nan = true};

inline FloatMode mode_for(Type type, Mode mode) { return is_f32(type) ? mode.f32() : mode.f64_f16(); }

// The mode of an operation from one float type to another.
inline FloatMode mode_between(Type from, Type to, Mode mode, FloatRules rules) {
  FloatMode result = mode_for(to, mode);
  const bool inputs = rules.keeps_inputs || keeps_inputs(mode_for(from, mode).denormals);
  if (from != to || rules.keeps_inputs) {
    result.denormals = static_cast<Denormals>((inputs ? 1 : 0) | (keeps_outputs(result.denormals) ? 2 : 0));
  }
  if (is_f32(to) ? rules.flushes_f32 : rules.flushes_f16) result.denormals = Denormals::kFlush;
  if (rules.fixes_rounding) result.rounding = rules.rounding;
  return result;
}

}  // namespace gcnsim::isa::valu
