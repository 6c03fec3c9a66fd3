// Reciprocals, roots, exponentials, logarithms and sines.

#include "isa/execution/vector/transcendental.h"
#include "isa/table/vector_rows.h"

namespace gcnsim::isa::valu {
namespace {

// The _clamp rows give the largest number in place of infinity, and the _legacy ones zero.
template <typename T>
T infinity_as(T magnitude, T value) {
  return std::abs(value) == kInfinity<T> ? std::copysign(magnitude, value) : value;
}

void add_f32_approximation_rows(VectorRows& rows) {
  const auto flushing = [&](std::string_view name, Numbers numbers, auto expression) {
    rows.vop1<FloatRules{.fixes_rounding = true, .flushes_f32 = true}>(name, numbers, Cost::kTranscendental,
                                                                       expression);
  };
  constexpr auto kReciprocal = [](float a) { return 1 / a; };
  constexpr auto kExponential = [](float a) { return exponential2(a); };
  constexpr auto kLogarithm = [](float a) { return logarithm2(a); };
  flushing("v_rcp_f32", numbered(42, 34), kReciprocal);
  flushing("v_rcp_iflag_f32", numbered(43, 35), kReciprocal);
  flushing("v_rsq_f32", numbered(46, 36), [](float a) { return reciprocal_root(a); });
  flushing("v_sqrt_f32", numbered(51, 39), [](float a) { return std::sqrt(a); });
  flushing("v_exp_f32", numbered(37, 32), kExponential);
  flushing("v_log_f32", numbered(39, 33), kLogarithm);
  flushing("v_exp_legacy_f32", from_gfx7(70, 75), kExponential);
  flushing("v_log_legacy_f32", from_gfx7(69, 76), kLogarithm);
  flushing("v_log_clamp_f32", before_gfx8(38), [](float a) { return infinity_as(kLargest<float>, logarithm2(a)); });
  flushing("v_rcp_clamp_f32", before_gfx8(40), [](float a) { return infinity_as(kLargest<float>, 1 / a); });
  flushing("v_rcp_legacy_f32", before_gfx8(41), [](float a) { return infinity_as(0.0F, 1 / a); });
  flushing("v_rsq_clamp_f32", before_gfx8(44),
           [](float a) { return infinity_as(kLargest<float>, reciprocal_root(a)); });
  flushing("v_rsq_legacy_f32", before_gfx8(45), [](float a) { return infinity_as(0.0F, reciprocal_root(a)); });
  rows.vop1<kRoundsToNearest>("v_sin_f32", numbered(53, 41), Cost::kTranscendental,
                              [](float a, Context at) { return sine(a, at.generation); });
  rows.vop1<kRoundsToNearest>("v_cos_f32", numbered(54, 42), Cost::kTranscendental,
                              [](float a, Context at) { return cosine(a, at.generation); });
}

void add_f64_approximation_rows(VectorRows& rows) {
  const auto row = [&](std::string_view name, Numbers numbers, auto expression) {
    rows.vop1<kRoundsToNearest>(name, numbers, Cost::kMultiply64, expression);
  };
  row("v_rcp_f64", numbered(47, 37), [](double a) { return 1 / a; });
  row("v_rsq_f64", numbered(49, 38), [](double a) { return 1 / std::sqrt(a); });
  row("v_sqrt_f64", numbered(52, 40), [](double a) { return std::sqrt(a); });
  row("v_rcp_clamp_f64", before_gfx8(48), [](double a) { return infinity_as(kLargest<double>, 1 / a); });
  row("v_rsq_clamp_f64", before_gfx8(50), [](double a) { return infinity_as(kLargest<double>, 1 / std::sqrt(a)); });
  rows.vop3<kRoundsTowardZero>("v_trig_preop_f64", numbered(372, 658), Cost::kMultiply64,
                               [](double a, U32 segment) { return two_over_pi_segment(a, segment); });
}

void add_f16_approximation_rows(VectorRows& rows) {
  const auto row = [&](std::string_view name, int number, auto expression) {
    rows.vop1<kRoundsToNearest>(name, from_gfx8(number), Cost::kTranscendental, expression);
  };
  row("v_rcp_f16", 61, [](F16 a) -> F16 { return 1 / a; });
  row("v_sqrt_f16", 62, [](F16 a) -> F16 { return std::sqrt(a); });
  row("v_rsq_f16", 63, [](F16 a) -> F16 { return 1 / std::sqrt(a); });
  row("v_log_f16", 64, [](F16 a) -> F16 { return logarithm2(a); });
  row("v_exp_f16", 65, [](F16 a) -> F16 { return exponential2(a); });
  row("v_sin_f16", 73, [](F16 a, Context at) -> F16 { return sine(a, at.generation); });
  row("v_cos_f16", 74, [](F16 a, Context at) -> F16 { return cosine(a, at.generation); });
}

}  // namespace

void add_approximation_rows(VectorRows& rows) {
  add_f32_approximation_rows(rows);
  add_f64_approximation_rows(rows);
  add_f16_approximation_rows(rows);
}

}  // namespace gcnsim::isa::valu
