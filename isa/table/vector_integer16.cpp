// 16-bit integer arithmetic, single and packed.

#include "isa/execution/vector/integer_math.h"
#include "isa/execution/vector/ordering.h"
#include "isa/table/vector_rows.h"

namespace gcnsim::isa::valu {

void add_integer16_rows(VectorRows& rows) {
  using enum Cost;
  using Signed = IntegerOrder<I16>;
  using Unsigned = IntegerOrder<U16>;
  constexpr auto kAddUnsigned = [](U16 a, U16 b) { return saturable<U16>(a + b); };
  constexpr auto kAddSigned = [](I16 a, I16 b) { return saturable<I16>(a + b); };
  constexpr auto kSubtractUnsigned = [](U16 a, U16 b) { return saturable<U16>(a - b); };
  constexpr auto kSubtractSigned = [](I16 a, I16 b) { return saturable<I16>(a - b); };
  constexpr auto kMultiply = [](U16 a, U16 b) { return saturable<U16>(U32{a} * b); };
  constexpr auto kMadUnsigned = [](U16 a, U16 b, U16 c) { return saturable<U16>(U32{a} * b + c); };
  constexpr auto kMadSigned = [](I16 a, I16 b, I16 c) { return saturable<I16>(a * b + c); };
  constexpr auto kShiftLeft = [](U16 n, U16 a) { return U16(a << (n & 15)); };
  constexpr auto kShiftRight = [](U16 n, U16 a) { return U16(a >> (n & 15)); };
  // Shifted within 32 bits: AVX2 cannot shift 16-bit lanes by different counts.
  constexpr auto kShiftRightSigned = [](U16 n, I16 a) { return I16(a << 16 >> (16 + (n & 15))); };

  rows.vop2("v_add_u16", from_gfx8(38), kFullRate, kAddUnsigned);
  rows.vop2("v_sub_u16", from_gfx8(39), kFullRate, kSubtractUnsigned);
  rows.vop2("v_subrev_u16", from_gfx8(40), kFullRate, [](U16 a, U16 b) { return saturable<U16>(b - a); });
  rows.vop2("v_mul_lo_u16", from_gfx8(41), kFullRate, kMultiply);
  rows.vop2("v_lshlrev_b16", from_gfx8(42), kFullRate, kShiftLeft);
  rows.vop2("v_lshrrev_b16", from_gfx8(43), kFullRate, kShiftRight);
  rows.vop2("v_ashrrev_i16", from_gfx8(44), kFullRate, kShiftRightSigned);
  rows.vop2("v_max_u16", from_gfx8(47), kFullRate, Unsigned::kMax);
  rows.vop2("v_max_i16", from_gfx8(48), kFullRate, Signed::kMax);
  rows.vop2("v_min_u16", from_gfx8(49), kFullRate, Unsigned::kMin);
  rows.vop2("v_min_i16", from_gfx8(50), kFullRate, Signed::kMin);
  rows.vop3("v_mad_u16", from_gfx8(491), kFullRate, kMadUnsigned).renamed_from(Generation::kGfx9, "v_mad_legacy_u16");
  rows.vop3("v_mad_i16", from_gfx8(492), kFullRate, kMadSigned).renamed_from(Generation::kGfx9, "v_mad_legacy_i16");

  rows.vop3_op_sel("v_mad_u32_u16", 497, [](U16 a, U16 b, U32 c) { return add_with_carry(U32{a} * b, c).value; });
  rows.vop3_op_sel("v_mad_i32_i16", 498, [](I16 a, I16 b, I32 c) { return saturable<I32>(I64{c} + a * b); });
  rows.vop3_op_sel("v_min3_i16", 501, Signed::kMin3);
  rows.vop3_op_sel("v_min3_u16", 502, Unsigned::kMin3);
  rows.vop3_op_sel("v_max3_i16", 504, Signed::kMax3);
  rows.vop3_op_sel("v_max3_u16", 505, Unsigned::kMax3);
  rows.vop3_op_sel("v_med3_i16", 507, Signed::kMedian);
  rows.vop3_op_sel("v_med3_u16", 508, Unsigned::kMedian);
  rows.vop3_op_sel("v_mad_u16", 516, kMadUnsigned);
  rows.vop3_op_sel("v_mad_i16", 517, kMadSigned);
  rows.vop3_op_sel("v_add_i16", 670, kAddSigned);
  rows.vop3_op_sel("v_sub_i16", 671, kSubtractSigned);

  rows.vop3p("v_pk_mad_i16", 0, packed(kMadSigned));
  rows.vop3p("v_pk_mul_lo_u16", 1, packed(kMultiply));
  rows.vop3p("v_pk_add_i16", 2, packed(kAddSigned));
  rows.vop3p("v_pk_sub_i16", 3, packed(kSubtractSigned));
  rows.vop3p("v_pk_lshlrev_b16", 4, packed(kShiftLeft));
  rows.vop3p("v_pk_lshrrev_b16", 5, packed(kShiftRight));
  rows.vop3p("v_pk_ashrrev_i16", 6, packed(kShiftRightSigned));
  rows.vop3p("v_pk_max_i16", 7, packed(Signed::kMax));
  rows.vop3p("v_pk_min_i16", 8, packed(Signed::kMin));
  rows.vop3p("v_pk_mad_u16", 9, packed(kMadUnsigned));
  rows.vop3p("v_pk_add_u16", 10, packed(kAddUnsigned));
  rows.vop3p("v_pk_sub_u16", 11, packed(kSubtractUnsigned));
  rows.vop3p("v_pk_max_u16", 12, packed(Unsigned::kMax));
  rows.vop3p("v_pk_min_u16", 13, packed(Unsigned::kMin));
}

}  // namespace gcnsim::isa::valu
