// Conversions between types, and packing.

#include "isa/execution/vector/f16.h"
#include "isa/execution/vector/flushing.h"
#include "isa/execution/vector/integer_math.h"
#include "isa/table/vector_rows.h"

namespace gcnsim::isa::valu {
namespace {

// The host converts only signed integers. Both parts are exact, so that the sum rounds once.
template <typename T>
T from_unsigned(U32 value) {
  return static_cast<T>(static_cast<I32>(value >> 16)) * 0x1p16F + static_cast<T>(static_cast<I32>(value & 0xffff));
}

// Flushes an f32 denormal now if the mode says so, because write_result() rounds to f16 with flushing off.
F16 to_narrow(float value) { return pick(value == 0, std::copysign(0.0F, value), value); }

// Maps [0, 1] or [-1, 1] onto a 16-bit integer's range.
template <typename Integer>
Integer normalised(float value) {
  const double bounded = limited(std::isnan(value) ? 0.0F : value, std::is_signed_v<Integer> ? -1.0F : 0.0F, 1.0F);
  return static_cast<Integer>(std::lrint(bounded * std::numeric_limits<Integer>::max()));
}

// Unlike the truncating conversions, this treats a NaN as the infinity of its sign.
template <std::floating_point T>
I32 floor_to_integer(T value) {
  return to_integer<I32>(pick(std::isnan(value), std::copysign(kInfinity<T>, value), std::floor(value)));
}

U32 pack_halves(U16 low, U16 high) { return U32{high} << 16 | low; }

U32 insert_as_byte(float value, U32 position, U32 into) {
  const U32 shift = 8 * (position & 3);
  const auto byte = static_cast<U32>(static_cast<I32>(std::rint(limited(value, 0.0F, 255.0F))));
  return (into & ~(0xffU << shift)) | byte << shift;
}

void add_to_integer_rows(VectorRows& rows) {
  using enum Cost;
  rows.vop1("v_cvt_i32_f32", numbered(8, 8), kConvert32, [](float a) { return to_integer<I32>(a); });
  rows.vop1("v_cvt_u32_f32", numbered(7, 7), kConvert32, [](float a) { return to_integer<U32>(a); });
  rows.vop1("v_cvt_i32_f64", numbered(3, 3), kConvert64, [](double a) { return to_integer<I32>(a); });
  rows.vop1("v_cvt_u32_f64", numbered(21, 21), kConvert64, [](double a) { return to_integer<U32>(a); });
  rows.vop1("v_cvt_u16_f16", from_gfx8(59), kConvert32, [](F16 a) { return to_integer<U16, float>(a); });
  rows.vop1("v_cvt_i16_f16", from_gfx8(60), kConvert32, [](F16 a) { return to_integer<I16, float>(a); });
  rows.vop1<kRoundsToNearest>("v_cvt_rpi_i32_f32", numbered(12, 12), kConvert32,
                              [](float a) { return floor_to_integer(a + 0.5); });
  rows.vop1<kRoundsToNearest>("v_cvt_flr_i32_f32", numbered(13, 13), kConvert32,
                              [](float a) { return floor_to_integer(a); });
  rows.vop1("v_cvt_norm_i16_f16", on_gfx9(77), kConvert32, [](F16 a) { return normalised<I16>(a); });
  rows.vop1("v_cvt_norm_u16_f16", on_gfx9(78), kConvert32, [](F16 a) { return normalised<U16>(a); });
}

void add_from_integer_rows(VectorRows& rows) {
  using enum Cost;
  rows.vop1("v_cvt_f32_i32", numbered(5, 5), kConvert32, [](I32 a) { return float(a); });
  rows.vop1("v_cvt_f32_u32", numbered(6, 6), kConvert32, [](U32 a) { return from_unsigned<float>(a); });
  rows.vop1("v_cvt_f64_i32", numbered(4, 4), kConvert64, [](I32 a) { return double(a); });
  rows.vop1("v_cvt_f64_u32", numbered(22, 22), kConvert64, [](U32 a) { return from_unsigned<double>(a); });
  rows.vop1("v_cvt_f16_u16", from_gfx8(57), kConvert32, [](U16 a) -> F16 { return float(a); });
  rows.vop1("v_cvt_f16_i16", from_gfx8(58), kConvert32, [](I16 a) -> F16 { return float(a); });
  rows.vop1("v_cvt_off_f32_i4", numbered(14, 14), kConvert32, [](I32 a) { return float(element<4>(a, 0)) / 16; });
  rows.vop1("v_cvt_f32_ubyte0", numbered(17, 17), kConvert32, [](U32 a) { return float(I32(element<8>(a, 0))); });
  rows.vop1("v_cvt_f32_ubyte1", numbered(18, 18), kConvert32, [](U32 a) { return float(I32(element<8>(a, 1))); });
  rows.vop1("v_cvt_f32_ubyte2", numbered(19, 19), kConvert32, [](U32 a) { return float(I32(element<8>(a, 2))); });
  rows.vop1("v_cvt_f32_ubyte3", numbered(20, 20), kConvert32, [](U32 a) { return float(I32(element<8>(a, 3))); });
}

// Before gfx8, MODE has no fields for f16: a conversion rounds as f32 does, and keeps f16 denormals.
template <Handler kConvert>
void convert_f16(Wave& wave, const Instruction& instruction) {
  if (instruction.generation >= Generation::kGfx8) return kConvert(wave, instruction);
  constexpr U32 kF16Rounding = 0xc;
  constexpr U32 kF16Denormals = 0xc0;
  const Mode mode = wave.mode;
  wave.mode.bits = (mode.bits & ~kF16Rounding) | static_cast<U32>(mode.f32().rounding) << 2 | kF16Denormals;
  kConvert(wave, instruction);
  wave.mode = mode;
}

template <typename Expression>
void add_f16_conversion(VectorRows& rows, std::string_view name, Numbers numbers, Expression) {
  using Loop = LaneLoop<Expression>;
  rows.add(Encoding::kVop1, name, numbers, Cost::kConvert32, Loop::kSignature,
           Handlers::of([](auto path) { return convert_f16<Loop::template kHandler<path()>>; }));
}

void add_float_width_rows(VectorRows& rows) {
  using enum Cost;
  add_f16_conversion(rows, "v_cvt_f16_f32", numbered(10, 10), [](float a) { return to_narrow(a); });
  add_f16_conversion(rows, "v_cvt_f32_f16", numbered(11, 11), [](F16 a) { return quieted<float>(a); });
  rows.vop1("v_cvt_f32_f64", numbered(15, 15), kConvert64,
            [](double a, Context at) { return narrowed(a, at.denormals); });
  rows.vop1("v_cvt_f64_f32", numbered(16, 16), kConvert64, [](float a) { return double(a); });
}

void add_packing_rows(VectorRows& rows) {
  using enum Cost;
  constexpr auto kInsertByte = [](float a, U32 position, U32 into) { return insert_as_byte(a, position, into); };
  rows.vop3("v_cvt_pk_u8_f32", numbered(350, 477), kFullRate, kInsertByte);
  rows.vop2_then_vop3("v_cvt_pkaccum_u8_f32", numbered(44, 496), kFullRate, kInsertByte).with(Trait::kAccumulates);
  rows.vop2_then_vop3<kRoundsToNearest>("v_cvt_pknorm_i16_f32", numbered(45, 660), kFullRate, [](float a, float b) {
    return pack_halves(normalised<I16>(a), normalised<I16>(b));
  });
  rows.vop2_then_vop3<kRoundsToNearest>("v_cvt_pknorm_u16_f32", numbered(46, 661), kFullRate, [](float a, float b) {
    return pack_halves(normalised<U16>(a), normalised<U16>(b));
  });
  rows.vop3_op_sel<kRoundsToNearest>("v_cvt_pknorm_i16_f16", 665,
                                     [](F16 a, F16 b) { return pack_halves(normalised<I16>(a), normalised<I16>(b)); });
  rows.vop3_op_sel<kRoundsToNearest>("v_cvt_pknorm_u16_f16", 666,
                                     [](F16 a, F16 b) { return pack_halves(normalised<U16>(a), normalised<U16>(b)); });
  rows.vop2_then_vop3<kRoundsTowardZero>("v_cvt_pkrtz_f16_f32", numbered(47, 662), kFullRate,
                                         [](float a, float b) { return Packed<F16>{a, b}; });
  rows.vop2_then_vop3("v_cvt_pk_u16_u32", numbered(48, 663), kFullRate,
                      [](U32 a, U32 b) { return pack_halves(saturate<U16>(a), saturate<U16>(b)); });
  rows.vop2_then_vop3("v_cvt_pk_i16_i32", numbered(49, 664), kFullRate,
                      [](I32 a, I32 b) { return pack_halves(saturate<I16>(a), saturate<I16>(b)); });
  rows.vop3_op_sel<kChoosesNan>("v_pack_b32_f16", 672, [](F16 a, F16 b) { return Packed<F16>{a, b}; });
  rows.vop1("v_sat_pk_u8_i16", on_gfx9(79), kFullRate, [](I32 a) {
    return U32(std::clamp(element<16>(a, 1), 0, 255) << 8 | std::clamp(element<16>(a, 0), 0, 255));
  });
}

}  // namespace

void add_conversion_rows(VectorRows& rows) {
  add_to_integer_rows(rows);
  add_from_integer_rows(rows);
  add_float_width_rows(rows);
  add_packing_rows(rows);
}

}  // namespace gcnsim::isa::valu
