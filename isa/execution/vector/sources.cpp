#include <utility>

#include "isa/instruction/operand_codes.h"

#include "isa/execution/vector/f16.h"
#include "isa/execution/vector/frame.h"
#include "isa/execution/vector/sdwa.h"

namespace gcnsim::isa::valu {
namespace {

// Applies one source's modifiers, in the hardware's order.
class SourceStager {
 public:
  SourceStager(Frame& frame, int index) : frame_(frame), modifiers_(frame.instruction.vector), index_(index) {}

  void stage(Type type) {
    if (is_packed(type)) {
      arrange_halves(type);
    } else if (type == Type::kPackedF32) {
      arrange_pair();
    } else if (type == Type::kF16 && frame_.instruction.opcode->has(Trait::kMixedPrecision)) {
      choose_precision();
      apply_signs(type);
    } else {
      select_part(type);
      if (type == Type::kF16) widen(0, 0);
      apply_signs(type);
    }
  }

  void apply_signs(Type type) {
    if (!has(modifiers_.abs | modifiers_.neg) || type == Type::kMask || type == Type::kB128) return;
    const Instruction& instruction = frame_.instruction;
    // Elsewhere in VOP3P the field is neg_hi, which means nothing to a 32-bit source.
    const bool absolute = has(modifiers_.abs) && (instruction.encoding() != Encoding::kVop3p ||
                                                  instruction.opcode->has(Trait::kMixedPrecision));
    const U32 kept = absolute ? ~Format<float>::kSign : ~0U;
    const U32 flipped = has(modifiers_.neg) ? Format<float>::kSign : 0;
    const int top = dwords(type) - 1;
    transform(top, top, [=](U32 bits) { return (bits & kept) ^ flipped; });
    if (top == 1) {
      copy_register(frame_.staged[index_][0], *frame_.source[index_]);
      frame_.source[index_] = frame_.staged[index_].data();
    }
  }

 private:
  bool has(std::uint8_t mask) const { return (mask >> index_ & 1) != 0; }

  // Applies `function` to each lane of one of the source's registers, into the frame's staging area.
  void transform(int from, int to, auto function) {
    const VectorRegister& input = frame_.source[index_][from];
    VectorRegister& output = frame_.staged[index_][to];
#pragma GCC ivdep
    for (int lane = 0; lane < kLanes; ++lane) output[lane] = function(input[lane]);
    if (to == 0) frame_.source[index_] = &output;
  }

  void extract(Field field, bool sign_extend) {
    const int above = 32 - field.width - field.shift;
    const int rest = 32 - field.width;
    const U32 kept = sign_extend ? ~0U : ~0U >> rest;
    transform(0, 0, [=](U32 bits) { return static_cast<U32>(static_cast<I32>(bits << above) >> rest) & kept; });
  }

  void select_part(Type type) {
    if (index_ < 2 && modifiers_.src_select[index_] != SdwaSelect::kDword) {
      extract(field_of(modifiers_.src_select[index_]), has(modifiers_.sext));
    } else if (is_16_bit(type) && has(modifiers_.op_sel)) {
      extract(field_of(SdwaSelect::kWord1), false);
    }
  }

  void widen(int to, int shift) {
    const bool flush = !keeps_inputs(frame_.f16_mode.denormals);
    transform(0, to, [=](U32 bits) { return to_bits(widen_f16(bits >> shift, flush)); });
  }

  void arrange_halves(Type type) {
    constexpr U32 kBothSigns = kF16Sign << 16 | kF16Sign;
    const int low_shift = has(modifiers_.op_sel) ? 16 : 0;
    const int high_shift = has(modifiers_.op_sel_hi) ? 16 : 0;
    const U32 flipped = (has(modifiers_.neg) ? kF16Sign : 0) | (has(modifiers_.abs) ? kF16Sign << 16 : 0);
    if (frame_.instruction.encoding() != Encoding::kVop3p) {
      // Other encodings have abs and neg, which apply to both halves.
      const U32 kept = has(modifiers_.abs) ? ~kBothSigns : ~0U;
      const U32 negated = has(modifiers_.neg) ? kBothSigns : 0;
      if (flipped != 0) transform(0, 0, [=](U32 bits) { return (bits & kept) ^ negated; });
    } else if (low_shift != 0 || high_shift == 0 || flipped != 0) {
      transform(0, 0, [=](U32 bits) { return ((bits >> low_shift & 0xffff) | bits >> high_shift << 16) ^ flipped; });
    }
    if (type == Type::kPackedF16) {
      widen(1, 16);
      widen(0, 0);
    }
  }

  void arrange_pair() {
    if (!has(modifiers_.op_sel | modifiers_.neg | modifiers_.abs) && has(modifiers_.op_sel_hi)) return;
    const VectorRegister& for_low = frame_.source[index_][has(modifiers_.op_sel) ? 1 : 0];
    const VectorRegister& for_high = frame_.source[index_][has(modifiers_.op_sel_hi) ? 1 : 0];
    const U32 low_sign = has(modifiers_.neg) ? Format<float>::kSign : 0;
    const U32 high_sign = has(modifiers_.abs) ? Format<float>::kSign : 0;
    auto& pair = frame_.staged[index_];
    // The source may be staged already, so both parts are read before either is written.
#pragma GCC ivdep
    for (int lane = 0; lane < kLanes; ++lane) {
      const U32 low = for_low[lane] ^ low_sign;
      const U32 high = for_high[lane] ^ high_sign;
      pair[0][lane] = low;
      pair[1][lane] = high;
    }
    frame_.source[index_] = pair.data();
  }

  void choose_precision() {
    const Operand& operand = frame_.instruction.src[index_];
    if (has(modifiers_.op_sel_hi)) {
      widen(0, has(modifiers_.op_sel) ? 16 : 0);
    } else if (operand.kind == OperandKind::kConstant) {
      broadcast(frame_.staged[index_][0], inline_constant(operand.code, Type::kF32));
    }
  }

  Frame& frame_;
  const VectorModifiers& modifiers_;
  int index_;
};

void stage_each_source(Frame& frame) {
  const Instruction& instruction = frame.instruction;
  for (int index = 0; index < kMaxSources; ++index) {
    const Type type = instruction.opcode->signature.src[index];
    if (type == Type::kNone) break;

    if (index == 0 && instruction.form == Form::kDpp) apply_dpp(frame);
    SourceStager(frame, index).stage(type);
  }
}

void stage_each_sign(Frame& frame) {
  const Instruction& instruction = frame.instruction;
  for (unsigned left = instruction.vector.abs | instruction.vector.neg; left != 0; left &= left - 1) {
    const int index = std::countr_zero(left);
    const Type type = instruction.opcode->signature.src[index];
    if (type != Type::kNone) SourceStager(frame, index).apply_signs(type);
  }
}

}  // namespace

void flush_sources(Frame& frame) {
  for (int index = 0; index < kMaxSources; ++index) {
    const Type type = frame.instruction.opcode->signature.src[index];
    if (!is_float(type)) continue;
    const VectorRegister* from = std::exchange(frame.source[index], frame.staged[index].data());
    const auto flush = [&]<typename T>(T, int part) {
#pragma GCC ivdep
      for (int lane = 0; lane < kLanes; ++lane)
        store_lane(&frame.staged[index][part], lane, flushed_if(true, load_lane<T>(from + part, lane)));
    };
    type == Type::kF64 ? flush(double{}, 0) : flush(float{}, 0);
    if (is_float_pair(type)) flush(float{}, 1);
  }
}

void stage_signs(Frame& frame) { run_pass<stage_each_sign>(frame); }

void stage_sources(Frame& frame) { run_pass<stage_each_source>(frame); }

}  // namespace gcnsim::isa::valu
