// f32 and f64 arithmetic.

#include "isa/execution/vector/flushing.h"
#include "isa/execution/vector/ordering.h"
#include "isa/table/vector_rows.h"

namespace gcnsim::isa::valu {
namespace {

void add_f32_arithmetic_rows(VectorRows& rows) {
  using enum Cost;
  using enum Trait;
  rows.vop2("v_add_f32", numbered(3, 1), kFullRate, [](float a, float b) { return a + b; });
  rows.vop2("v_sub_f32", numbered(4, 2), kFullRate, [](float a, float b) { return a - b; });
  rows.vop2("v_subrev_f32", numbered(5, 3), kFullRate, [](float a, float b) { return b - a; });
  rows.vop2("v_mul_f32", numbered(8, 5), kFullRate,
            [](float a, float b, Context at) { return product(a, b, at.denormals); });

  constexpr auto kFused = [](float a, float b, float c, Context at) { return fused(a, b, c, at.denormals); };
  rows.vop3("v_fma_f32", numbered(331, 459), kFma32, kFused);
  rows.vop2("v_fmac_f32", on_gfx9(59), kFma32, kFused).with(kAccumulates).needs(Feature::kDeepLearning);
  rows.vop2("v_fmamk_f32", on_gfx9(23), kFma32, kFused).with(kLiteralSource1 | kNoLongForms).needs(Feature::kCdna3);
  rows.vop2("v_fmaak_f32", on_gfx9(24), kFma32, kFused).with(kLiteralSource2 | kNoLongForms).needs(Feature::kCdna3);

  constexpr auto kUnfused = [](float a, float b, float c, Context at) { return unfused(a, b, c, at.denormals); };
  rows.vop3<kFlushesF32>("v_mad_f32", numbered(321, 449), kFullRate, kUnfused).until(Feature::kCdna3);
  rows.vop2<kFlushesF32>("v_mac_f32", numbered(31, 22), kFullRate, kUnfused).with(kAccumulates).until(Feature::kCdna3);
  rows.vop2<kFlushesF32>("v_madmk_f32", numbered(32, 23), kFullRate, kUnfused)
      .with(kLiteralSource1 | kNoLongForms)
      .until(Feature::kCdna3);
  rows.vop2<kFlushesF32>("v_madak_f32", numbered(33, 24), kFullRate, kUnfused)
      .with(kLiteralSource2 | kNoLongForms)
      .until(Feature::kCdna3);

  constexpr auto kLegacyMad = [](float a, float b, float c, Context at) {
    return legacy_product(a, b, at.denormals) + c;
  };
  constexpr auto kLegacyProduct = [](float a, float b, Context at) { return legacy_product(a, b, at.denormals); };
  rows.vop2("v_mul_legacy_f32", numbered(7, 4), kFullRate, kLegacyProduct).until(Feature::kCdna2);
  rows.vop3("v_mul_legacy_f32", on_gfx9(673), kFullRate, kLegacyProduct).needs(Feature::kCdna2);
  rows.vop3<kFlushesF32>("v_mad_legacy_f32", numbered(320, 448), kFullRate, kLegacyMad).until(Feature::kCdna3);
  rows.vop2<kFlushesF32>("v_mac_legacy_f32", before_gfx8(6), kFullRate, kLegacyMad).with(kAccumulates);
}

void add_f64_arithmetic_rows(VectorRows& rows) {
  using enum Cost;
  rows.vop3("v_add_f64", numbered(356, 640), kAdd64, [](double a, double b) { return a + b; });
  rows.vop3("v_mul_f64", numbered(357, 641), kMultiply64,
            [](double a, double b, Context at) { return product(a, b, at.denormals); });
  constexpr auto kFused = [](double a, double b, double c, Context at) { return fused(a, b, c, at.denormals); };
  rows.vop3("v_fma_f64", numbered(332, 460), kMultiply64, kFused);
  rows.vop2("v_fmac_f64", on_gfx9(4), kMultiply64, kFused).with(Trait::kAccumulates).needs(Feature::kCdna2);
}

void add_packed_f32_rows(VectorRows& rows) {
  const auto add = [&](std::string_view name, int number, auto expression) {
    rows.vop3p(name, number, expression, Cost::kPacked32).needs(Feature::kCdna2);
  };
  add("v_pk_fma_f32", 48, [](Packed<float> a, Packed<float> b, Packed<float> c, Context at) {
    return Packed<float>{fused(a.low, b.low, c.low, at.denormals), fused(a.high, b.high, c.high, at.denormals)};
  });
  add("v_pk_mul_f32", 49, [](Packed<float> a, Packed<float> b, Context at) {
    return Packed<float>{product(a.low, b.low, at.denormals), product(a.high, b.high, at.denormals)};
  });
  add("v_pk_add_f32", 50, packed([](float a, float b) { return a + b; }));
}

void add_float_order_rows(VectorRows& rows) {
  using enum Cost;
  rows.vop2<kRetriesOnNan>("v_min_f32", numbered(15, 10), kFullRate, FloatOrder<float>::kMin);
  rows.vop2<kRetriesOnNan>("v_max_f32", numbered(16, 11), kFullRate, FloatOrder<float>::kMax);
  rows.vop3<kRetriesOnNan>("v_min3_f32", numbered(337, 464), kFullRate, FloatOrder<float>::kMin3);
  rows.vop3<kRetriesOnNan>("v_max3_f32", numbered(340, 467), kFullRate, FloatOrder<float>::kMax3);
  rows.vop3<kRetriesOnNan>("v_med3_f32", numbered(343, 470), kFullRate, FloatOrder<float>::kMedian);
  rows.vop3<kRetriesOnNan>("v_min_f64", numbered(358, 642), kAdd64, FloatOrder<double>::kMin);
  rows.vop3<kRetriesOnNan>("v_max_f64", numbered(359, 643), kAdd64, FloatOrder<double>::kMax);

  rows.vop2<kChoosesNan>("v_min_legacy_f32", before_gfx8(13), kFullRate, [](float a, float b, Context at) {
    return pick(compared(a, at.denormals) < compared(b, at.denormals), a, b);
  });
  rows.vop2<kChoosesNan>("v_max_legacy_f32", before_gfx8(14), kFullRate, [](float a, float b, Context at) {
    return pick(compared(a, at.denormals) >= compared(b, at.denormals), a, b);
  });
}

void add_rounding_rows(VectorRows& rows) {
  using enum Cost;
  rows.vop1<kRoundsToNearest>("v_trunc_f32", numbered(33, 28), kFullRate, [](float a) { return std::trunc(a); });
  rows.vop1<kRoundsToNearest>("v_ceil_f32", numbered(34, 29), kFullRate, [](float a) { return std::ceil(a); });
  rows.vop1<kRoundsToNearest>("v_rndne_f32", numbered(35, 30), kFullRate, [](float a) { return std::rint(a); });
  rows.vop1<kRoundsToNearest>("v_floor_f32", numbered(36, 31), kFullRate, [](float a) { return std::floor(a); });
  rows.vop1("v_fract_f32", numbered(32, 27), kFullRate, [](float a) { return fraction(a); });
  rows.vop1<kRoundsToNearest>("v_trunc_f64", from_gfx7(23, 23), kAdd64, [](double a) { return std::trunc(a); });
  rows.vop1<kRoundsToNearest>("v_ceil_f64", from_gfx7(24, 24), kAdd64, [](double a) { return std::ceil(a); });
  rows.vop1<kRoundsToNearest>("v_rndne_f64", from_gfx7(25, 25), kAdd64, [](double a) { return std::rint(a); });
  rows.vop1<kRoundsToNearest>("v_floor_f64", from_gfx7(26, 26), kAdd64, [](double a) { return std::floor(a); });
  rows.vop1("v_fract_f64", numbered(62, 50), kAdd64, [](double a) { return fraction(a); });
}

void add_exponent_rows(VectorRows& rows) {
  using enum Cost;
  rows.vop2_then_vop3("v_ldexp_f32", numbered(43, 648), kFullRate,
                      [](float a, I32 n, Context at) { return scaled(a, n, at.denormals); });
  rows.vop1("v_frexp_exp_i32_f32", numbered(63, 51), kFullRate, [](float a) { return decompose(a).exponent; });
  rows.vop1("v_frexp_mant_f32", numbered(64, 52), kFullRate, [](float a) { return decompose(a).mantissa; });
  rows.vop3("v_ldexp_f64", numbered(360, 644), kAdd64,
            [](double a, I32 n, Context at) { return scaled(a, n, at.denormals); });
  rows.vop1("v_frexp_exp_i32_f64", numbered(60, 48), kAdd64, [](double a) { return I32(decompose(a).exponent); });
  rows.vop1("v_frexp_mant_f64", numbered(61, 49), kAdd64, [](double a) { return decompose(a).mantissa; });
}

}  // namespace

void add_float_rows(VectorRows& rows) {
  add_f32_arithmetic_rows(rows);
  add_f64_arithmetic_rows(rows);
  add_packed_f32_rows(rows);
  add_float_order_rows(rows);
  add_rounding_rows(rows);
  add_exponent_rows(rows);
}

}  // namespace gcnsim::isa::valu
