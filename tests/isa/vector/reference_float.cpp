#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <cfenv>
#include <cmath>
#include <numbers>

#include "isa/host/numbers.h"
#include "tests/isa/vector/reference.h"

namespace gcnsim::test::reference {
namespace {

using Real = long double;

// What the rules need to know of Half, float and double.
template <typename T>
struct Traits {
  static constexpr int kWidth = 8 * sizeof(T);
  static constexpr int kFractionBits = kWidth == 16 ? 10 : (kWidth == 32 ? 23 : 52);
  static constexpr int kBias = (1 << (kWidth - kFractionBits - 2)) - 1;

  static Real read(Value value) {
    return kWidth == 16 ? Real(value.h()) : (kWidth == 32 ? Real(value.f()) : Real(value.d()));
  }
  static int exponent(Value value) { return value.u(kWidth - 1) >> kFractionBits; }
  static bool signals(Value value) { return std::isnan(read(value)) && value.u(1, kFractionBits - 1) == 0; }
  static bool tiny(Real value) { return std::abs(value) < std::ldexp(1.0L, 1 - kBias); }
  static Real flushed(Real value) { return tiny(value) ? std::copysign(0.0L, value) : value; }
};

// In IEEE mode.
template <typename T>
Value min_or_max(bool max, Value a, Value b) {
  const Real x = Traits<T>::read(a);
  const Real y = Traits<T>::read(b);
  const Bits quiet = Bits{1} << (Traits<T>::kFractionBits - 1);
  if (Traits<T>::signals(a)) return {a.bits | quiet};
  if (Traits<T>::signals(b)) return {b.bits | quiet};
  if (std::isnan(x)) return b;
  if (std::isnan(y)) return a;
  if (x == y) return std::signbit(x) == max ? b : a;
  return (x > y) == max ? a : b;
}

template <typename T>
T median_of(Value a, Value b, Value c) {
  std::array values{Traits<T>::read(a), Traits<T>::read(b), Traits<T>::read(c)};
  if (std::ranges::any_of(values, [](Real x) { return std::isnan(x); })) {
    return T(Traits<T>::read(min_or_max<T>(false, min_or_max<T>(false, a, b), c)));
  }
  std::ranges::sort(values, [](Real x, Real y) { return x < y || (x == y && std::signbit(x) && !std::signbit(y)); });
  return T(values[1]);
}

// Quadruple precision holds a product exactly, and leaves a sum no room for a second rounding to matter.
template <typename T>
T fused(Real a, Real b, Real c) {
  if constexpr (std::same_as<T, Half>) {
    return T(static_cast<isa::Float128>(a) * b + c);
  } else {
    return std::fma(T(a), T(b), T(c));
  }
}

template <typename T>
T unfused(Real a, Real b, Real c) {
  const auto flushed = Traits<T>::flushed;
  Real product = flushed(a) * flushed(b);
  // An f32 is tiny if it would be so with an unbounded exponent.
  if (sizeof(T) == 4 && Traits<T>::tiny(T(product * 4) / 4.0L)) product *= 0;
  return T(flushed(T(flushed(T(product)) + flushed(c))));
}

Real in_turns(const Inputs& in, Real turns, bool cosine) {
  if (!std::isfinite(turns)) return NAN;
  if (!in.gfx9() && std::abs(turns) > 256) return cosine ? 1 : 0;
  const Real part = std::remainder(turns, 1.0L);
  if (turns != 0 && std::remainder(part - (cosine ? 0.25L : 0), 0.5L) == 0) return 0;
  const Real angle = 2 * std::numbers::pi_v<Real> * part;
  return cosine ? std::cos(angle) : std::sin(angle);
}

template <typename T>
Expected scaled_for_division(const Inputs& in) {
  using F = Traits<T>;
  const bool single = F::kWidth == 32;
  const Real value = F::read(in.a);
  const Real denominator = F::read(in.b);
  const Real numerator = F::read(in.c);
  const auto moved = [&](int direction) { return T(std::ldexp(value, direction * (single ? 64 : 128))); };
  if (numerator == 0 || denominator == 0) return T(NAN);
  if (F::exponent(in.c) - F::exponent(in.b) >= (single ? 96 : 768)) return flagged(moved(value == denominator), true);
  const auto denormal = [](Real x) { return x != 0 && F::tiny(x); };
  if (denormal(denominator)) return moved(1);
  if (denormal(1 / denominator) && denormal(numerator / denominator))
    return flagged(moved(-(value == denominator)), true);
  if (denormal(1 / denominator)) return moved(-1);
  if (denormal(numerator / denominator)) return flagged(moved(value == numerator), true);
  return moved(F::exponent(in.c) <= (single ? 23 : 53));
}

template <typename T>
T fused_for_division(const Inputs& in) {
  const auto n = Traits<T>::read;
  if (!in.vcc) return fused<T>(n(in.a), n(in.b), n(in.c));
  const int shift = (sizeof(T) == 4 ? 64 : 128) * (std::abs(n(in.c)) >= 2 ? 1 : -1);
  // Toward zero and then odd, which a second rounding cannot spoil.
  std::fesetround(FE_TOWARDZERO);
  std::feclearexcept(FE_INEXACT);
  Real sum = std::fma(n(in.a), n(in.b), n(in.c));
  const bool inexact = std::fetestexcept(FE_INEXACT) != 0;
  std::fesetround(FE_TONEAREST);
  if (inexact && std::fmod(std::scalbn(sum, 63 - std::ilogb(sum)), 2) == 0) sum = std::nextafter(sum, 2 * sum);
  return T(std::ldexp(sum, shift));
}

template <typename T>
T fixed_up(const Inputs& in) {
  using F = Traits<T>;
  const Real exact = F::read(in.c) / F::read(in.b);
  if (!std::isfinite(exact) || exact == 0) return T(exact);
  if (F::exponent(in.c) - F::exponent(in.b) < -F::kBias - F::kFractionBits && F::kWidth > 16) return T(0 * exact);
  return T(std::copysign(std::isfinite(F::read(in.a)) ? F::read(in.a) : INFINITY, exact));
}

template <typename T>
void add_rules_of_width(Rules& r) {
  const std::string type = "_f" + std::to_string(Traits<T>::kWidth);
  const auto n = Traits<T>::read;
  r["v_add" + type] = RULE(fused<T>(n(a), 1, n(b)));
  r["v_sub" + type] = RULE(fused<T>(n(b), -1, n(a)));
  r["v_subrev" + type] = RULE(fused<T>(n(a), -1, n(b)));
  r["v_mul" + type] = RULE(T(static_cast<isa::Float128>(n(a)) * n(b)));
  r["v_fma" + type] = r["v_fmac" + type] = RULE(fused<T>(n(a), n(b), n(c)));
  r["v_mad" + type] = r["v_mac" + type] = r["v_madmk" + type] = r["v_madak" + type] =
      RULE(unfused<T>(n(a), n(b), n(c)));
  for (const bool max : {false, true}) {
    const std::string stem = max ? "v_max" : "v_min";
    r[stem + type] = RULE(T(n(min_or_max<T>(max, a, b))));
    r[stem + '3' + type] = RULE(T(n(min_or_max<T>(max, min_or_max<T>(max, a, b), c))));
  }
  r["v_med3" + type] = RULE(median_of<T>(a, b, c));
  r["v_trunc" + type] = RULE(T(std::trunc(n(a))));
  r["v_ceil" + type] = RULE(T(std::ceil(n(a))));
  r["v_floor" + type] = RULE(T(std::floor(n(a))));
  r["v_rndne" + type] = RULE(T(roundevenl(n(a))));
  const Real below_one = 1 - std::ldexp(1.0L, -Traits<T>::kFractionBits - 1);
  r["v_fract" + type] = RULE(T(std::min(Real(fused<T>(std::floor(n(a)), -1, n(a))), below_one)));
  r["v_ldexp" + type] = RULE(T(std::ldexp(n(a), std::clamp<int>(b.i(sizeof(T) == 2 ? 16 : 32), -9000, 9000))));
  r["v_frexp_mant" + type] = [=](const Inputs& in) {
    int exponent = 0;
    return T(std::frexp(n(in.a), &exponent));
  };
  r[(sizeof(T) == 2 ? "v_frexp_exp_i16" : "v_frexp_exp_i32") + type] =
      RULE(std::isnormal(n(a)) ? (std::ilogb(n(a)) + 1) & (sizeof(T) == 2 ? 0xffff : -1) : 0);
  r["v_div_scale" + type] = scaled_for_division<T>;
  r["v_div_fmas" + type] = fused_for_division<T>;
  r["v_div_fixup" + type] = fixed_up<T>;
}

template <typename T>
void add_approximation_rules(Rules& r) {
  const std::string type = "_f" + std::to_string(Traits<T>::kWidth);
  const auto add = [&](const std::string& stem, Real (*exact)(Real)) {
    const auto flush = [](Real x) { return sizeof(T) == 4 ? Traits<T>::flushed(x) : x; };
    const auto result = [=](Value a) { return Real(T(flush(exact(flush(Traits<T>::read(a)))))); };
    const Real largest = sizeof(T) == 4 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
    r[stem + type] = r[stem + "_iflag" + type] = RULE(within(1, T(result(a))));
    r[stem + "_clamp" + type] = RULE(within(1, T(std::clamp(result(a), -largest, largest))));
    const bool zero_for_infinity = stem == "v_rcp" || stem == "v_rsq";
    r[stem + "_legacy" + type] =
        RULE(within(1, T(zero_for_infinity && std::isinf(result(a)) ? 1 / result(a) : result(a))));
  };
  add("v_rcp", [](Real x) { return 1 / x; });
  add("v_rsq", [](Real x) { return 1 / std::sqrt(x); });
  add("v_sqrt", [](Real x) { return std::sqrt(x); });
  add("v_exp", [](Real x) { return std::exp2(x); });
  add("v_log", [](Real x) { return std::log2(x); });
  r["v_sin" + type] = RULE(within(1, T(in_turns(in, Traits<T>::read(a), false))));
  r["v_cos" + type] = RULE(within(1, T(in_turns(in, Traits<T>::read(a), true))));
}

// 2/pi to 1,201 binary places, by Machin's formula.
boost::multiprecision::cpp_int two_over_pi() {
  using Big = boost::multiprecision::cpp_int;
  const Big one = Big(1) << 1300;
  const auto arc_cotangent = [&](int x) {
    Big sum = 0;
    int k = 1;
    for (Big power = one / x; power != 0; power /= -x * x, k += 2) sum += power / k;
    return sum;
  };
  return (one << 1202) / (16 * arc_cotangent(5) - 4 * arc_cotangent(239));
}

Expected trig_preop(const Inputs& in) {
  static const auto fraction = two_over_pi();
  const int exponent = Traits<double>::exponent(in.a);
  const int shift = 53 * static_cast<int>(in.b.u(5)) + (exponent > 1077 ? exponent - 1077 : 0);
  const auto bits = static_cast<std::uint64_t>((fraction << shift >> (1201 - 53)) % (std::uint64_t{1} << 53));
  const Real exact = std::ldexp(Real(bits), -53 - shift + (exponent >= 1968 ? 128 : 0));
  return double(exact) > exact ? std::nextafter(double(exact), 0.0) : double(exact);
}

void add_graphics_rules(Rules& r) {
  const auto product = [](float a, float b) { return a == 0 || b == 0 ? 0.0F : a * b; };
  const auto zero = [](Value value) { return Traits<float>::tiny(value.f()); };
  constexpr float kLowest = std::numeric_limits<float>::lowest();
  r["v_mul_legacy_f32"] = RULE(product(a.f(), b.f()));
  r["v_mad_legacy_f32"] = r["v_mac_legacy_f32"] =
      RULE(zero(a) || zero(b) ? unfused<float>(0, 0, c.f()) : unfused<float>(a.f(), b.f(), c.f()));
  r["v_min_legacy_f32"] = RULE(a.f() < b.f() ? a.u() : b.u());
  r["v_max_legacy_f32"] = RULE(a.f() >= b.f() ? a.u() : b.u());
  r["v_mullit_f32"] =
      RULE(b.f() <= kLowest || c.f() <= 0 || std::isunordered(b.f(), c.f()) ? kLowest : product(a.f(), b.f()));

  const auto face = [](const Inputs& in) {
    const std::array size{std::abs(in.a.f()), std::abs(in.b.f()), std::abs(in.c.f())};
    if (size[2] >= size[0] && size[2] >= size[1]) return 4 + (in.c.f() < 0);
    return size[1] >= size[0] ? 2 + (in.b.f() < 0) : 0 + (in.a.f() < 0);
  };
  r["v_cubeid_f32"] = RULE(float(face(in)));
  r["v_cubesc_f32"] = RULE(std::array{-c.f(), c.f(), a.f(), a.f(), a.f(), -a.f()}[face(in)]);
  r["v_cubetc_f32"] = RULE(std::array{-b.f(), -b.f(), c.f(), -c.f(), -b.f(), -b.f()}[face(in)]);
  r["v_cubema_f32"] = RULE(2 * std::array{a.f(), b.f(), c.f()}[face(in) / 2]);
}

void add_gfx9_f16_rules(Rules& r) {
  for (const std::string name : {"fma", "add", "mul", "min", "max"})
    r["v_pk_" + name + "_f16"] = on_halves(r.at("v_" + name + "_f16"));
  for (const std::string name : {"mad", "fma", "div_fixup", "mac", "madmk", "madak", "min3", "max3", "med3"}) {
    Rule& rule = r.at("v_" + name + "_f16");
    r["v_" + name + "_legacy_f16"] = rule;
    rule = keeping_high_on_gfx9(rule);
  }
  // Without op_sel_hi, every source is an f32.
  for (const std::string stem : {"v_mad", "v_fma"}) {
    const Rule rule = r[stem + "_mix_f32"] = r.at(stem + "_f32");
    r[stem + "_mixlo_f16"] = RULE(keeping_high(in, Half(Value{rule(in).bits}.f())));
    r[stem + "_mixhi_f16"] = RULE(pair_of(in.old.u(), Half(Value{rule(in).bits}.f())));
  }
  const auto flushed = Traits<float>::flushed;
  r["v_dot2_f32_f16"] = RULE(within(1, float(flushed(Real(a.h()) * b.h() + Real(a.h(1)) * b.h(1) + flushed(c.f())))));
}

}  // namespace

void add_float_rules(Rules& rules) {
  add_rules_of_width<Half>(rules);
  add_rules_of_width<float>(rules);
  add_rules_of_width<double>(rules);
  add_approximation_rules<Half>(rules);
  add_approximation_rules<float>(rules);
  add_approximation_rules<double>(rules);
  rules["v_trig_preop_f64"] = trig_preop;
  add_graphics_rules(rules);
  add_gfx9_f16_rules(rules);
}

}  // namespace gcnsim::test::reference
