#include "isa/execution/vector/f16.h"
#include "isa/execution/vector/frame.h"
#include "isa/execution/vector/sdwa.h"
#include "isa/host/wide_floats.h"

namespace gcnsim::isa::valu {
namespace {

// Replaces each lane of `registers` by a function of its value and its number.
template <typename T>
void update_lanes(VectorRegister* registers, auto function) {
#pragma GCC ivdep
  for (int lane = 0; lane < kLanes; ++lane) store_lane(registers, lane, function(load_lane<T>(registers, lane), lane));
}

// How many floats a lane of this type holds.
int float_count(Type type) { return is_float_pair(type) ? 2 : int{is_float(type)}; }

template <typename T>
void settle_nans_of(Frame& frame, int part) {
  const Signature& signature = frame.instruction.opcode->signature;
  VectorRegister* result = &frame.result[part];
  update_lanes<T>(result, [](T value, int) { return std::isnan(value) ? default_nan<T>() : value; });
  // Goes backwards, so that the first source's NaN wins.
  for (int index = kMaxSources - 1; index >= 0; --index) {
    for (int source_part = float_count(signature.src[index]) - 1; source_part >= 0; --source_part) {
      if (is_float_pair(signature.dst) && source_part != part) continue;
      const VectorRegister* source = frame.source[index] + source_part;
      update_lanes<T>(result, [=](T value, int lane) {
        const T operand = load_lane<T>(source, lane);
        return std::isnan(value) & std::isnan(operand) ? quieted(operand) : value;
      });
    }
  }
}

void settle_each_nan(Frame& frame) {
  const Type type = frame.instruction.opcode->signature.dst;
  if (type == Type::kF64) return settle_nans_of<double>(frame, 0);
  for (int part = 0; part < float_count(type); ++part) settle_nans_of<float>(frame, part);
}

template <typename T>
void apply_output_modifiers(const Frame& frame, VectorRegister* result, Type type) {
  const VectorModifiers& modifiers = frame.instruction.vector;
  const Mode mode = frame.wave.mode;
  if (modifiers.omod != 0 && !mode.ieee() && !keeps_outputs(mode_for(type, mode).denormals)) {
    constexpr std::array<T, 4> kFactors{1, 2, 4, 0.5};
    const T factor = kFactors[modifiers.omod];
    const T least = is_f16(type) ? kSmallestNormalF16 / factor : kSmallestNormal<T> / std::min<T>(factor, 1);
    update_lanes<T>(result, [=](T value, int) {
      const T scaled = value * factor;
      return std::abs(value) < least ? 0 : scaled;
    });
  }
  if (modifiers.clamp) {
    // Works on the bits, so that the host cannot flush denormals.
    using SignedBits = typename Format<T>::SignedBits;
    const SignedBits kept_of_nan = mode.dx10_clamp() ? 0 : -1;
    update_lanes<SignedBits>(result, [=](SignedBits bits, int) {
      const SignedBits bounded = std::clamp<SignedBits>(bits, 0, std::bit_cast<SignedBits>(T{1}));
      return std::isnan(std::bit_cast<T>(bits)) ? bits & kept_of_nan : bounded;
    });
  }
}

void narrow_to_f16(Frame& frame, VectorRegister* result) {
  const Mode mode = frame.wave.mode;
  // Flushing can be off here: an f32 source that had to be flushed is already zero.
  frame.wave.machine->float_mode.use({frame.f16_mode.rounding, Denormals::kKeep});
  if (mode.fp16_overflow_clamps() && frame.instruction.generation >= Generation::kGfx9) {
    update_lanes<float>(
        result, [](float value, int) { return is_finite(value) ? limited(value, -kLargestF16, kLargestF16) : value; });
  }
  if (frame.path != HostPath::kPortable) {
    narrow_halves(*result);
  } else {
    update_lanes<float>(result, [](float value, int) { return f16_bits(round_to_f16(value, false)); });
  }
  if (!keeps_outputs(frame.f16_mode.denormals)) {
    update_lanes<U32>(result, [](U32 bits, int) { return (bits & kF16Exponent) == 0 ? bits & kF16Sign : bits; });
  }
}

void finish_floats(Frame& frame, Type type) {
  VectorRegister* result = frame.result.data();
  if (type == Type::kF64) return apply_output_modifiers<double>(frame, result, type);
  for (int part = 0; part < float_count(type); ++part) {
    apply_output_modifiers<float>(frame, result + part, type);
    if (is_f16(type)) narrow_to_f16(frame, result + part);
  }
  if (type == Type::kPackedF16)
    update_lanes<U32>(result, [=](U32 low, int lane) { return low | result[1][lane] << 16; });
}

// Moves the result's low bits into part of the destination.
void place_result(Frame& frame, SdwaSelect select, SdwaUnused unused) {
  const Field field = field_of(select);
  const int rest = 32 - field.width;
  const int above = rest - field.shift;
  const U32 inside = ~0U >> rest << field.shift;
  const U32 from_result = unused == SdwaUnused::kSignExtend ? ~0U : inside;
  const U32 from_old = unused == SdwaUnused::kPreserve ? ~inside : 0;
  const VectorRegister& old = frame.wave.vgpr[frame.instruction.dst.code];
  update_lanes<U32>(frame.result.data(), [=, &old](U32 bits, int lane) {
    return (static_cast<U32>(static_cast<I32>(bits << rest) >> above) & from_result) | (old[lane] & from_old);
  });
}

void blend_result(Frame& frame) {
  const Operand& dst = frame.instruction.dst;
  VectorRegister* destination = &frame.wave.vgpr[dst.code];
  const int count = dst.dwords;
  if (frame.active == kAllLanes) {
    for (int i = 0; i < count; ++i) copy_register(destination[i], frame.result[i]);
    return;
  }
  const LaneMask chosen = frame.active;
  for (int i = 0; i < count; ++i) blend_register(destination[i], frame.result[i], chosen);
}

void finish_result(Frame& frame, bool to_high_half) {
  const VectorModifiers& modifiers = frame.instruction.vector;
  const Opcode& opcode = *frame.instruction.opcode;
  const Type type = opcode.signature.dst;
  if (is_f16(type) || modifiers.clamp || modifiers.omod != 0) finish_floats(frame, type);
  if (modifiers.dst_select != SdwaSelect::kDword) {
    place_result(frame, modifiers.dst_select, modifiers.dst_unused);
  } else if (is_16_bit(type) && opcode.has(Trait::kReadsDestination)) {
    const bool high = to_high_half || (modifiers.op_sel >> 3 & 1) != 0;
    place_result(frame, high ? SdwaSelect::kWord1 : SdwaSelect::kWord0, SdwaUnused::kPreserve);
  }
  blend_result(frame);
}

}  // namespace

void flush_result(Frame& frame) {
  const Type type = frame.instruction.opcode->signature.dst;
  const auto flush = [](auto value, int) { return flushed_if(true, value); };
  if (type == Type::kF64) return update_lanes<double>(frame.result.data(), flush);
  for (int part = 0; part < float_count(type); ++part) update_lanes<float>(&frame.result[part], flush);
}

void settle_nans(Frame& frame) { run_pass<settle_each_nan>(frame); }

void write_result(Frame& frame, bool to_high_half) { run_pass<finish_result>(frame, to_high_half); }

void write_active_lanes(Frame& frame) { run_pass<blend_result>(frame); }

}  // namespace gcnsim::isa::valu
