// Conversions to and from 8-bit floats.

#include "isa/execution/vector/float8.h"
#include "isa/table/vector_rows.h"

namespace gcnsim::isa::valu {
namespace {

// Packs both sources, rounded to nearest, into the half of the destination that op_sel picks. Or, `kStochastic`, rounds
// the first by the random bits of the second, into the byte that op_sel picks.
template <const Float8Format& kFormat, bool kStochastic>
void convert_to_float8(Wave& wave, const Instruction& instruction) {
  Frame frame(wave, instruction, HostPath::kPortable);
  frame.fetch(0, Type::kF32);
  frame.fetch(1, Type::kF32);
  stage_signs(frame);
  const bool saturates = wave.mode.fp16_overflow_clamps();
  const auto nearest = [=](U32 bits) {
    return narrow_to_float8(from_bits(bits), kFormat, saturates,
                            [](U32 code, U32 rest) { return U64{rest} + code % 2 > 1U << 31; });
  };
  const auto stochastic = [=](U32 bits, U32 random) {
    // As many random bits count as a normal result drops.
    const U32 used = random & ~0U << (32 - Format<float>::kFractionBits + kFormat.fraction_bits);
    return narrow_to_float8(from_bits(bits), kFormat, saturates, [=](U32, U32 rest) { return rest > ~used; });
  };
  const int shift = 8 * (instruction.vector.op_sel >> 2 & (kStochastic ? 3 : 2));
  const U32 kept = ~((kStochastic ? 0xffU : 0xffffU) << shift);
  for (int lane = 0; lane < kLanes; ++lane) {
    const U32 first = (*frame.source[0])[lane];
    const U32 second = (*frame.source[1])[lane];
    const U32 narrow = kStochastic ? stochastic(first, second) : nearest(first) | nearest(second) << 8;
    frame.result[0][lane] = (wave.vgpr[instruction.dst.code][lane] & kept) | narrow << shift;
  }
  write_active_lanes(frame);
}

// The rows of bf8 each follow those of fp8.
template <const Float8Format& kFormat>
void add_float8_format_rows(VectorRows& rows, const std::string& name, int offset) {
  using enum Trait;
  const auto mark = [](Opcode& row) { row.with(kSelectsByte).needs(Feature::kCdna3); };
  mark(rows.vop1("v_cvt_f32_" + name, on_gfx9(84 + offset), Cost::kConvert32,
                 [](U32 a) { return widen_float8(a, kFormat); }));
  mark(rows.vop1("v_cvt_pk_f32_" + name, on_gfx9(86 + offset), Cost::kConvert32,
                 [](U32 a) { return Packed<float>{widen_float8(a, kFormat), widen_float8(a >> 8, kFormat)}; }));
  const auto narrowing = [&](const std::string& stem, int number, Type second, Handler handler) {
    mark(rows.add(Encoding::kVop3, stem + name + "_f32", on_gfx9(number + offset), Cost::kConvert32,
                  {.dst = Type::kU32, .src = {Type::kF32, second}}, {handler})
             .with(kOpSel | kReadsDestination));
  };
  narrowing("v_cvt_pk_", 674, Type::kF32, convert_to_float8<kFormat, false>);
  narrowing("v_cvt_sr_", 676, Type::kU32, convert_to_float8<kFormat, true>);
}

}  // namespace

void add_float8_rows(VectorRows& rows) {
  add_float8_format_rows<kFp8>(rows, "fp8", 0);
  add_float8_format_rows<kBf8>(rows, "bf8", 1);
}

}  // namespace gcnsim::isa::valu
