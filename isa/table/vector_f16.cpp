// f16 arithmetic: single, packed and mixed with f32.

#include "isa/execution/vector/f16.h"
#include "isa/execution/vector/flushing.h"
#include "isa/execution/vector/ordering.h"
#include "isa/table/vector_rows.h"

namespace gcnsim::isa::valu {
namespace {

constexpr auto kSumF16 = [](F16 a, F16 b) -> F16 { return a + b; };
constexpr auto kProductF16 = [](F16 a, F16 b) -> F16 { return a * b; };
constexpr auto kFusedF16 = [](F16 a, F16 b, F16 c) { return fused_f16(a, b, c); };

void add_f16_arithmetic_rows(VectorRows& rows) {
  using enum Cost;
  using enum Trait;
  rows.vop2("v_add_f16", from_gfx8(31), kFullRate, kSumF16);
  rows.vop2("v_sub_f16", from_gfx8(32), kFullRate, [](F16 a, F16 b) -> F16 { return a - b; });
  rows.vop2("v_subrev_f16", from_gfx8(33), kFullRate, [](F16 a, F16 b) -> F16 { return b - a; });
  rows.vop2("v_mul_f16", from_gfx8(34), kFullRate, kProductF16);
  rows.vop3("v_fma_f16", from_gfx8(494), kFullRate, kFusedF16).renamed_from(Generation::kGfx9, "v_fma_legacy_f16");
  rows.vop3_op_sel("v_fma_f16", 518, kFusedF16);

  constexpr auto kUnfused = [](F16 a, F16 b, F16 c) -> F16 { return round_to_f16(a * b, true) + c; };
  rows.vop3<kFlushesF16>("v_mad_f16", from_gfx8(490), kFullRate, kUnfused)
      .renamed_from(Generation::kGfx9, "v_mad_legacy_f16");
  rows.vop3_op_sel<kFlushesF16>("v_mad_f16", 515, kUnfused);
  // On gfx9 these keep the upper half of their destination.
  const auto add_short_mad = [&](std::string_view name, int number, Trait traits) {
    rows.vop2<kFlushesF16>(name, on_gfx8(number), kFullRate, kUnfused).with(traits);
    rows.vop2<kFlushesF16>(name, on_gfx9(number), kFullRate, kUnfused).with(traits | kReadsDestination);
  };
  add_short_mad("v_mac_f16", 35, kAccumulates);
  add_short_mad("v_madmk_f16", 36, kLiteralSource1 | kNoLongForms);
  add_short_mad("v_madak_f16", 37, kLiteralSource2 | kNoLongForms);

  rows.vop2<kRetriesOnNan>("v_max_f16", from_gfx8(45), kFullRate, FloatOrder<F16>::kMax);
  rows.vop2<kRetriesOnNan>("v_min_f16", from_gfx8(46), kFullRate, FloatOrder<F16>::kMin);
  rows.vop3_op_sel<kRetriesOnNan>("v_min3_f16", 500, FloatOrder<F16>::kMin3);
  rows.vop3_op_sel<kRetriesOnNan>("v_max3_f16", 503, FloatOrder<F16>::kMax3);
  rows.vop3_op_sel<kRetriesOnNan>("v_med3_f16", 506, FloatOrder<F16>::kMedian);
}

void add_f16_rounding_rows(VectorRows& rows) {
  using enum Cost;
  rows.vop1<kRoundsToNearest>("v_floor_f16", from_gfx8(68), kFullRate, [](F16 a) -> F16 { return std::floor(a); });
  rows.vop1<kRoundsToNearest>("v_ceil_f16", from_gfx8(69), kFullRate, [](F16 a) -> F16 { return std::ceil(a); });
  rows.vop1<kRoundsToNearest>("v_trunc_f16", from_gfx8(70), kFullRate, [](F16 a) -> F16 { return std::trunc(a); });
  rows.vop1<kRoundsToNearest>("v_rndne_f16", from_gfx8(71), kFullRate, [](F16 a) -> F16 { return std::rint(a); });
  rows.vop1("v_fract_f16", from_gfx8(72), kFullRate, [](F16 a) -> F16 { return fraction<float>(a, 1 - 0x1p-11F); });
  rows.vop2("v_ldexp_f16", from_gfx8(51), kFullRate,
            [](F16 a, I16 n) -> F16 { return a * power_of_two<float>(std::clamp<I32>(n, -64, 64)); });
  rows.vop1("v_frexp_mant_f16", from_gfx8(66), kFullRate, [](F16 a) -> F16 { return decompose<float>(a).mantissa; });
  rows.vop1("v_frexp_exp_i16_f16", from_gfx8(67), kFullRate, [](F16 a) { return I16(decompose<float>(a).exponent); });
}

template <Extreme kWanted>
Packed<F16> packed_extreme(Packed<F16> a, Packed<F16> b, const Context& at) {
  return {extreme<kWanted>(a.low, b.low, at), extreme<kWanted>(a.high, b.high, at)};
}

void add_packed_f16_rows(VectorRows& rows) {
  rows.vop3p("v_pk_fma_f16", 14, packed(kFusedF16));
  rows.vop2("v_pk_fmac_f16", on_gfx9(60), Cost::kFullRate, packed(kFusedF16))
      .with(Trait::kAccumulates | Trait::kNoLongForms)
      .needs(Feature::kMatrix);
  rows.vop3p("v_pk_add_f16", 15, packed(kSumF16));
  rows.vop3p("v_pk_mul_f16", 16, packed(kProductF16));
  rows.vop3p<kRetriesOnNan>("v_pk_min_f16", 17, [](Packed<F16> a, Packed<F16> b, Context at) {
    return packed_extreme<Extreme::kMin>(a, b, at);
  });
  rows.vop3p<kRetriesOnNan>("v_pk_max_f16", 18, [](Packed<F16> a, Packed<F16> b, Context at) {
    return packed_extreme<Extreme::kMax>(a, b, at);
  });
}

// The three rows of one f32 operation: to f32, and to either half of a register.
template <bool kFused>
void add_mixed_rows(VectorRows& rows, const std::string& stem, Feature feature) {
  constexpr FloatRules kLow{.flushes_f32 = !kFused};
  constexpr FloatRules kHigh{.flushes_f32 = !kFused, .writes_high_half = true};
  constexpr auto kToF32 = [](Mixed a, Mixed b, Mixed c, Context at) {
    return kFused ? fused<float>(a, b, c, at.denormals) : unfused(a, b, c, at.denormals);
  };
  constexpr auto kToF16 = [](Mixed a, Mixed b, Mixed c, Context at) -> F16 { return decltype(kToF32){}(a, b, c, at); };
  constexpr Trait kToHalf = Trait::kMixedPrecision | Trait::kReadsDestination;
  rows.vop3p<kLow>(stem + "_f32", 32, kToF32).with(Trait::kMixedPrecision).needs(feature);
  rows.vop3p<kLow>(stem + "lo_f16", 33, kToF16).with(kToHalf).needs(feature);
  rows.vop3p<kHigh>(stem + "hi_f16", 34, kToF16).with(kToHalf).needs(feature);
}

}  // namespace

void add_f16_rows(VectorRows& rows) {
  add_f16_arithmetic_rows(rows);
  add_f16_rounding_rows(rows);
  add_packed_f16_rows(rows);
  add_mixed_rows<false>(rows, "v_mad_mix", Feature::kMadMix);
  add_mixed_rows<true>(rows, "v_fma_mix", Feature::kFmaMix);
}

}  // namespace gcnsim::isa::valu
