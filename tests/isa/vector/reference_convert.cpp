// Conversions and comparisons.

#include <algorithm>
#include <cmath>

#include "tests/isa/vector/reference.h"

namespace gcnsim::test::reference {
namespace {

Int truncated(long double value, long double low, long double high) {
  return std::isnan(value) ? 0 : static_cast<Int>(std::clamp(value, low, high));
}

Int floored(Value value, long double bias) {
  if (std::isnan(value.f())) return value.i() < 0 ? INT32_MIN : INT32_MAX;
  return truncated(std::floor(value.f() + bias), INT32_MIN, INT32_MAX);
}

Int snorm(double value) { return truncated(std::nearbyint(value * 32767), -32767, 32767) & 0xffff; }
Int unorm(double value) { return truncated(std::nearbyint(value * 65535), 0, 65535); }

Half toward_zero(float value) {
  const auto nearest = static_cast<Half>(value);
  const bool too_far = std::abs(float(nearest)) > std::abs(value);
  return std::bit_cast<Half>(static_cast<std::uint16_t>(std::bit_cast<std::uint16_t>(nearest) - too_far));
}

// The number that v_cmp_class gives to a float's kind.
int class_of(Value value, int width, int fraction_bits) {
  const bool negative = value.u(1, width - 1) != 0;
  const Int exponent = value.u(width - 1) >> fraction_bits;
  const bool has_fraction = value.u(fraction_bits) != 0;
  if (exponent == (1 << (width - 1 - fraction_bits)) - 1) {
    if (has_fraction) return value.u(1, fraction_bits - 1);
    return negative ? 2 : 9;
  }
  if (exponent != 0) return negative ? 3 : 8;
  if (has_fraction) return negative ? 4 : 7;
  return negative ? 5 : 6;
}

}  // namespace

void add_conversion_rules(Rules& r) {
  r["v_cvt_i32_f32"] = RULE(truncated(a.f(), INT32_MIN, INT32_MAX));
  r["v_cvt_u32_f32"] = RULE(truncated(a.f(), 0, UINT32_MAX));
  r["v_cvt_i32_f64"] = RULE(truncated(a.d(), INT32_MIN, INT32_MAX));
  r["v_cvt_u32_f64"] = RULE(truncated(a.d(), 0, UINT32_MAX));
  r["v_cvt_i16_f16"] = RULE(truncated(a.h(), INT16_MIN, INT16_MAX) & 0xffff);
  r["v_cvt_u16_f16"] = RULE(truncated(a.h(), 0, UINT16_MAX));
  r["v_cvt_rpi_i32_f32"] = RULE(floored(a, 0.5L));
  r["v_cvt_flr_i32_f32"] = RULE(floored(a, 0));
  r["v_cvt_norm_i16_f16"] = RULE(snorm(a.h()));
  r["v_cvt_norm_u16_f16"] = RULE(unorm(a.h()));
  r["v_cvt_f32_i32"] = RULE(float(a.i()));
  r["v_cvt_f32_u32"] = RULE(float(a.u()));
  r["v_cvt_f64_i32"] = RULE(double(a.i()));
  r["v_cvt_f64_u32"] = RULE(double(a.u()));
  r["v_cvt_f16_i16"] = RULE(Half(int(a.i(16))));
  r["v_cvt_f16_u16"] = RULE(Half(int(a.u(16))));
  r["v_cvt_off_f32_i4"] = RULE(float(a.i(4)) * 0.0625F);
  for (int i = 0; i < 4; ++i) r["v_cvt_f32_ubyte" + std::to_string(i)] = RULE(float(a.u(8, i)));
  r["v_cvt_f16_f32"] = RULE(Half(a.f()));
  r["v_cvt_f32_f16"] = RULE(float(a.h()));
  r["v_cvt_f32_f64"] = RULE(float(a.d()));
  r["v_cvt_f64_f32"] = RULE(double(a.f()));
  r["v_cvt_pk_u8_f32"] = r["v_cvt_pkaccum_u8_f32"] =
      RULE(c.u() + ((truncated(std::nearbyint(a.f()), 0, 255) - c.u(8, b.u(2))) << 8 * b.u(2)));
  r["v_cvt_pknorm_i16_f32"] = RULE(pair_of(snorm(a.f()), snorm(b.f())));
  r["v_cvt_pknorm_u16_f32"] = RULE(pair_of(unorm(a.f()), unorm(b.f())));
  r["v_cvt_pknorm_i16_f16"] = RULE(pair_of(snorm(a.h()), snorm(b.h())));
  r["v_cvt_pknorm_u16_f16"] = RULE(pair_of(unorm(a.h()), unorm(b.h())));
  r["v_cvt_pkrtz_f16_f32"] = RULE(pair_of(toward_zero(a.f()), toward_zero(b.f())));
  r["v_cvt_pk_u16_u32"] = RULE(pair_of(truncated(a.u(), 0, UINT16_MAX), truncated(b.u(), 0, UINT16_MAX)));
  r["v_cvt_pk_i16_i32"] = RULE(pair_of(truncated(a.i(), INT16_MIN, INT16_MAX), truncated(b.i(), INT16_MIN, INT16_MAX)));
  r["v_pack_b32_f16"] = RULE(pair_of(a.h(), b.h()));
  r["v_sat_pk_u8_i16"] = RULE(truncated(a.i(16), 0, 255) + 256 * truncated(a.i(16, 1), 0, 255));
}

void add_compare_rules(Rules& r) {
  using Real = long double;  // holds every operand exactly, 64-bit integers included
  using Test = bool (*)(Real, Real);
  const std::map<std::string, Test> conditions{
      {"f", [](Real, Real) { return false; }},
      {"t", [](Real, Real) { return true; }},
      {"tru", [](Real, Real) { return true; }},
      {"lt", [](Real a, Real b) { return a < b; }},
      {"eq", [](Real a, Real b) { return a == b; }},
      {"le", [](Real a, Real b) { return a <= b; }},
      {"gt", [](Real a, Real b) { return a > b; }},
      {"ge", [](Real a, Real b) { return a >= b; }},
      {"ne", [](Real a, Real b) { return a != b; }},
      {"lg", [](Real a, Real b) { return std::islessgreater(a, b); }},
      {"o", [](Real a, Real b) { return !std::isunordered(a, b); }},
      {"u", [](Real a, Real b) { return std::isunordered(a, b); }},
      {"nge", [](Real a, Real b) { return std::isunordered(a, b) || a < b; }},
      {"nlg", [](Real a, Real b) { return std::isunordered(a, b) || a == b; }},
      {"ngt", [](Real a, Real b) { return std::isunordered(a, b) || a <= b; }},
      {"nle", [](Real a, Real b) { return std::isunordered(a, b) || a > b; }},
      {"neq", [](Real a, Real b) { return a != b; }},
      {"nlt", [](Real a, Real b) { return std::isunordered(a, b) || a >= b; }},
  };
  std::map<std::string, std::function<Real(Value)>> types{{"_f32", &Value::f}, {"_f64", &Value::d}};
  types["_f16"] = [](Value value) { return value.h(); };
  for (const int width : {16, 32, 64}) {
    types["_i" + std::to_string(width)] = [=](Value value) { return value.i(width); };
    types["_u" + std::to_string(width)] = [=](Value value) { return value.u(width); };
  }
  for (const std::string stem : {"v_cmp_", "v_cmpx_", "v_cmps_", "v_cmpsx_"}) {
    for (const auto& condition : conditions) {
      for (const auto& type : types)
        r[stem + condition.first + type.first] = RULE(condition.second(type.second(a), type.second(b)));
    }
    r[stem + "class_f16"] = RULE(b.u(1, class_of(a, 16, 10)) != 0);
    r[stem + "class_f32"] = RULE(b.u(1, class_of(a, 32, 23)) != 0);
    r[stem + "class_f64"] = RULE(b.u(1, class_of(a, 64, 52)) != 0);
  }
}

}  // namespace gcnsim::test::reference
