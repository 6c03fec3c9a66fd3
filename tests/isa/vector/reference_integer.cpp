#include <algorithm>

#include "tests/isa/vector/reference.h"

namespace gcnsim::test::reference {
namespace {

Int fit_unsigned(const Inputs& in, int width, Int exact) {
  const Int max = (Int{1} << width) - 1;
  return in.clamp ? std::clamp<Int>(exact, 0, max) : exact & max;
}

Int fit_signed(const Inputs& in, int width, Int exact) {
  const Int max = (Int{1} << (width - 1)) - 1;
  return (in.clamp ? std::clamp<Int>(exact, -max - 1, max) : exact) & (2 * max + 1);
}

Expected with_carry(const Inputs& in, Int exact) { return flagged(fit_unsigned(in, 32, exact), exact >> 32 != 0); }

Int sorted(int place, Int a, Int b, Int c) {
  std::array values{a, b, c};
  std::sort(values.begin(), values.end());
  return values[place];
}

Int sum_over(int count, const std::function<Int(int)>& term) {
  Int sum = 0;
  for (int i = 0; i < count; ++i) sum += term(i);
  return sum;
}

int first_where(const std::function<bool(int)>& found) {
  for (int i = 0; i < 32; ++i) {
    if (found(i)) return i;
  }
  return -1;
}

// Compares `b` with the elements of `a` from `first` on.
Int differences(Value a, Value b, int width, bool masked = false, int first = 0) {
  return sum_over(32 / width, [&](int i) {
    const Int difference = a.u(width, first + i) - b.u(width, i);
    return masked && b.u(width, i) == 0 ? 0 : std::max(difference, -difference);
  });
}

Int quad_differences(const Inputs& in, int width, bool masked) {
  Bits result = 0;
  for (int i = 0; i < 4; ++i) {
    result |= Bits(fit_unsigned(in, width, differences(in.a, in.b, 8, masked, i) + in.c.u(width, i))) << width * i;
  }
  return result;
}

Int permuted(Value bytes, int selector) {
  if (selector >= 13) return 0xff;
  if (selector == 12) return 0;
  if (selector >= 8) return bytes.i(16, selector - 8) < 0 ? 0xff : 0;
  return bytes.u(8, selector);
}

void add_sum_rules(Rules& r) {
  r["v_add_u32"] = r["v_add_co_u32"] = RULE(with_carry(in, a.u() + b.u()));
  r["v_sub_u32"] = r["v_sub_co_u32"] = RULE(with_carry(in, a.u() - b.u()));
  r["v_subrev_i32"] = r["v_subrev_u32"] = r["v_subrev_co_u32"] = RULE(with_carry(in, b.u() - a.u()));
  r["v_add_i32"] = RULE(in.gfx9() ? fit_signed(in, 32, a.i() + b.i()) : with_carry(in, a.u() + b.u()));
  r["v_sub_i32"] = RULE(in.gfx9() ? fit_signed(in, 32, a.i() - b.i()) : with_carry(in, a.u() - b.u()));
  r["v_addc_u32"] = r["v_addc_co_u32"] = RULE(with_carry(in, a.u() + b.u() + in.vcc));
  r["v_subb_u32"] = r["v_subb_co_u32"] = RULE(with_carry(in, a.u() - b.u() - in.vcc));
  r["v_subbrev_u32"] = r["v_subbrev_co_u32"] = RULE(with_carry(in, b.u() - a.u() - in.vcc));
  r["v_add3_u32"] = RULE(a.u() + b.u() + c.u());
  r["v_xad_u32"] = RULE((a.u() ^ b.u()) + c.u());
  r["v_lshl_add_u32"] = RULE((a.u() << b.u(5)) + c.u());
  r["v_add_lshl_u32"] = RULE((a.u() + b.u()) << c.u(5));
}

void add_product_rules(Rules& r) {
  r["v_mul_i32_i24"] = RULE(fit_signed(in, 32, a.i(24) * b.i(24)));
  r["v_mul_u32_u24"] = RULE(fit_unsigned(in, 32, a.u(24) * b.u(24)));
  r["v_mul_hi_i32_i24"] = RULE(a.i(24) * b.i(24) >> 32);
  r["v_mul_hi_u32_u24"] = RULE(a.u(24) * b.u(24) >> 32);
  r["v_mad_i32_i24"] = RULE(fit_signed(in, 32, a.i(24) * b.i(24) + c.i()));
  r["v_mad_u32_u24"] = RULE(fit_unsigned(in, 32, a.u(24) * b.u(24) + c.u()));
  r["v_mul_lo_u32"] = r["v_mul_lo_i32"] = RULE(a.u() * b.u());
  r["v_mul_hi_u32"] = RULE(a.u() * b.u() >> 32);
  r["v_mul_hi_i32"] = RULE(a.i() * b.i() >> 32);
  r["v_mad_u64_u32"] =
      RULE(flagged(fit_unsigned(in, 64, a.u() * b.u() + c.u(64)), (a.u() * b.u() + c.u(64)) >> 64 != 0));
  r["v_mad_i64_i32"] = RULE(flagged(fit_signed(in, 64, a.i() * b.i() + c.i(64)), a.i() * b.i() + c.i(64) < 0));
  r["v_mad_u32_u16"] = RULE(fit_unsigned(in, 32, a.u(16) * b.u(16) + c.u()));
  r["v_mad_i32_i16"] = RULE(fit_signed(in, 32, a.i(16) * b.i(16) + c.i()));
  for (const int w : {16, 8, 4}) {
    const std::string stem = "v_dot" + std::to_string(32 / w);
    r[stem + "_i32_i" + std::to_string(w)] =
        RULE(fit_signed(in, 32, c.i() + sum_over(32 / w, [&](int i) { return in.a.i(w, i) * in.b.i(w, i); })));
    r[stem + "_u32_u" + std::to_string(w)] =
        RULE(fit_unsigned(in, 32, c.u() + sum_over(32 / w, [&](int i) { return in.a.u(w, i) * in.b.u(w, i); })));
  }
}

void add_order_rules(Rules& r, const std::string& type, int width, Int (Value::*read)(int, int) const) {
  const auto n = [=](Value value) { return (value.*read)(width, 0); };
  const Int mask = (Int{1} << width) - 1;
  r["v_min_" + type] = RULE((n(a) < n(b) ? n(a) : n(b)) & mask);
  r["v_max_" + type] = RULE((n(a) < n(b) ? n(b) : n(a)) & mask);
  int place = 0;
  for (const char* stem : {"v_min3_", "v_med3_", "v_max3_"}) {
    const Rule rule = RULE(sorted(place, n(a), n(b), n(c)));
    r[stem + type] = width == 16 ? keeping_high_on_gfx9(rule) : rule;
    ++place;
  }
}

void add_bit_rules(Rules& r) {
  r["v_mov_b32"] = RULE(a.u());
  r["v_cndmask_b32"] = RULE(in.vcc ? b.u() : a.u());
  r["v_not_b32"] = RULE(~a.u());
  r["v_and_b32"] = RULE(a.u() & b.u());
  r["v_or_b32"] = RULE(a.u() | b.u());
  r["v_xor_b32"] = RULE(a.u() ^ b.u());
  r["v_xnor_b32"] = RULE(~a.u() ^ b.u());
  r["v_lshl_or_b32"] = RULE(a.u() << b.u(5) | c.u());
  r["v_and_or_b32"] = RULE((a.u() & b.u()) | c.u());
  r["v_or3_b32"] = RULE(a.u() | b.u() | c.u());
  for (const int w : {16, 32, 64}) {
    const std::string width = std::to_string(w);
    const Int mask = (Int{1} << w) - 1;
    r["v_lshl_b" + width] = RULE(a.u(w) << b.u() % w);
    r["v_lshr_b" + width] = RULE(a.u(w) >> b.u() % w);
    r["v_ashr_i" + width] = RULE(a.i(w) >> b.u() % w);
    r["v_lshlrev_b" + width] = RULE(b.u(w) << a.u() % w & mask);
    r["v_lshrrev_b" + width] = RULE(b.u(w) >> a.u() % w);
    r["v_ashrrev_i" + width] = RULE(b.i(w) >> a.u() % w & mask);
  }
  r["v_alignbit_b32"] = RULE((a.u() << 32 | b.u()) >> c.u(5));
  r["v_alignbyte_b32"] = RULE((a.u() << 32 | b.u()) >> 8 * c.u(2));
  r["v_bfe_u32"] = RULE(Value{Bits(a.u() >> b.u(5))}.u(c.u(5)));
  r["v_bfe_i32"] = RULE(c.u(5) == 0 ? 0 : Value{Bits(a.i() >> b.u(5))}.i(c.u(5)));
  r["v_bfi_b32"] = RULE(sum_over(32, [&](int i) { return (in.a.u(1, i) != 0 ? in.b : in.c).u(1, i) << i; }));
  r["v_bfm_b32"] = RULE(((Int{1} << a.u(5)) - 1) << b.u(5));
  r["v_bfrev_b32"] = RULE(sum_over(32, [&](int i) { return in.a.u(1, 31 - i) << i; }));
  r["v_perm_b32"] =
      RULE(sum_over(4, [&](int i) { return permuted({Bits(in.a.u() << 32 | in.b.u())}, in.c.u(8, i)) << 8 * i; }));
  r["v_ffbh_u32"] = RULE(first_where([&](int i) { return in.a.u(1, 31 - i) != 0; }));
  r["v_ffbl_b32"] = RULE(first_where([&](int i) { return in.a.u(1, i) != 0; }));
  r["v_ffbh_i32"] = RULE(first_where([&](int i) { return in.a.u(1, 31 - i) != in.a.u(1, 31); }));
  const auto ones = [](Value value, int count) { return sum_over(count, [=](int i) { return value.u(1, i); }); };
  r["v_bcnt_u32_b32"] = RULE(b.u() + ones(a, 32));
  r["v_mbcnt_lo_u32_b32"] = RULE(b.u() + ones(a, std::min(in.lane, 32)));
  r["v_mbcnt_hi_u32_b32"] = RULE(b.u() + ones(a, in.lane - 32));
}

void add_16_bit_rules(Rules& r) {
  r["v_add_u16"] = RULE(fit_unsigned(in, 16, a.u(16) + b.u(16)));
  r["v_sub_u16"] = RULE(fit_unsigned(in, 16, a.u(16) - b.u(16)));
  r["v_subrev_u16"] = RULE(fit_unsigned(in, 16, b.u(16) - a.u(16)));
  r["v_add_i16"] = RULE(keeping_high(in, fit_signed(in, 16, a.i(16) + b.i(16))));
  r["v_sub_i16"] = RULE(keeping_high(in, fit_signed(in, 16, a.i(16) - b.i(16))));
  r["v_mul_lo_u16"] = RULE(fit_unsigned(in, 16, a.u(16) * b.u(16)));
  r["v_mad_legacy_u16"] = RULE(fit_unsigned(in, 16, a.u(16) * b.u(16) + c.u(16)));
  r["v_mad_legacy_i16"] = RULE(fit_signed(in, 16, a.i(16) * b.i(16) + c.i(16)));
  r["v_mad_u16"] = keeping_high_on_gfx9(r["v_mad_legacy_u16"]);
  r["v_mad_i16"] = keeping_high_on_gfx9(r["v_mad_legacy_i16"]);
  for (const std::string name :
       {"mad_i16", "mul_lo_u16", "add_i16", "sub_i16", "lshlrev_b16", "lshrrev_b16", "ashrrev_i16", "max_i16",
        "min_i16", "mad_u16", "add_u16", "sub_u16", "max_u16", "min_u16"}) {
    r["v_pk_" + name] = on_halves(r.at("v_" + name));
  }
}

void add_media_rules(Rules& r) {
  r["v_sad_u8"] = RULE(fit_unsigned(in, 32, differences(a, b, 8) + c.u()));
  r["v_sad_hi_u8"] = RULE(fit_unsigned(in, 32, differences(a, b, 8) * 65536 + c.u()));
  r["v_sad_u16"] = RULE(fit_unsigned(in, 32, differences(a, b, 16) + c.u()));
  r["v_sad_u32"] = RULE(fit_unsigned(in, 32, differences(a, b, 32) + c.u()));
  r["v_msad_u8"] = RULE(fit_unsigned(in, 32, differences(a, b, 8, true) + c.u()));
  r["v_qsad_pk_u16_u8"] = RULE(quad_differences(in, 16, false));
  r["v_mqsad_pk_u16_u8"] = RULE(quad_differences(in, 16, true));
  r["v_mqsad_u32_u8"] = RULE(quad_differences(in, 32, true));
  r["v_lerp_u8"] =
      RULE(sum_over(4, [&](int i) { return (in.a.u(8, i) + in.b.u(8, i) + in.c.u(8, i) % 2) / 2 << 8 * i; }));
}

}  // namespace

void add_integer_rules(Rules& rules) {
  add_sum_rules(rules);
  add_product_rules(rules);
  add_order_rules(rules, "i32", 32, &Value::i);
  add_order_rules(rules, "u32", 32, &Value::u);
  add_order_rules(rules, "i16", 16, &Value::i);
  add_order_rules(rules, "u16", 16, &Value::u);
  add_bit_rules(rules);
  add_16_bit_rules(rules);
  add_media_rules(rules);
}

}  // namespace gcnsim::test::reference
