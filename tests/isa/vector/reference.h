#pragma once

// What each vector instruction should give, written from the manuals in plain scalar code. It shares
// nothing with the simulator: it leans on libm, on wider types and on the compiler's own f16.

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "isa/host/numbers.h"
#include "isa/target.h"

namespace gcnsim::test::reference {

using Half = isa::Float16;
using Int = __int128;
using Bits = unsigned __int128;

// A source's bits, read as any type.
struct Value {
  Bits bits = 0;

  // Element `index` of `width` bits.
  Int u(int width = 32, int index = 0) const { return bits >> width * index & ((Bits{1} << width) - 1); }
  Int i(int width = 32, int index = 0) const { return u(width, index) << (128 - width) >> (128 - width); }
  Half h(int index = 0) const { return std::bit_cast<Half>(static_cast<std::uint16_t>(u(16, index))); }
  float f() const { return std::bit_cast<float>(static_cast<std::uint32_t>(bits)); }
  double d() const { return std::bit_cast<double>(static_cast<std::uint64_t>(bits)); }
};

struct Inputs {
  Value a;
  Value b;
  Value c;
  Value old;  // the destination
  bool vcc = false;
  bool clamp = false;
  int lane = 0;
  isa::Generation generation{};
  std::string_view target;

  bool gfx9() const { return generation == isa::Generation::kGfx9; }
};

struct Expected {
  Bits bits = 0;
  int float_width = 0;  // if set, any NaN matches any other
  int floats = 1;
  int ulps = 0;
  bool flag = false;
  // The manuals do not say whether a result that rounds up to the smallest normal escapes flushing.
  bool flushes = false;

  // Integers are cut to the destination's width.
  Expected(Int value) : bits(value) {}
  Expected(int value) : bits(value) {}
  Expected(bool value) : flag(value) {}
  Expected(Half value) : bits(std::bit_cast<std::uint16_t>(value)), float_width(16) {}
  Expected(float value) : bits(std::bit_cast<std::uint32_t>(value)), float_width(32) {}
  Expected(double value) : bits(std::bit_cast<std::uint64_t>(value)), float_width(64) {}
};

Expected flagged(Expected value, bool flag);
Expected within(int ulps, Expected value);
Expected pair_of(Expected low, Expected high);
// A 16-bit result beside the destination's old upper half.
Expected keeping_high(const Inputs& in, Expected low);

using Rule = std::function<Expected(const Inputs&)>;
using Rules = std::map<std::string, Rule>;

// The rule of v_pk_*, from that of one half.
Rule on_halves(const Rule& rule);
// The rule of an instruction that keeps the upper half on gfx9, from one that clears it.
Rule keeping_high_on_gfx9(const Rule& rule);

void add_integer_rules(Rules& rules);
void add_float_rules(Rules& rules);
void add_conversion_rules(Rules& rules);
void add_compare_rules(Rules& rules);
void add_cdna_rules(Rules& rules);

// `type` is "fp8" or "bf8".
double float8_value(const std::string& type, int code);

// By mnemonic.
const Rules& rules();

// Whether the first `dwords` of a result are as expected.
bool matches(const Expected& expected, Bits actual, int dwords);

}  // namespace gcnsim::test::reference

// Keeps a rule to one line.
#define RULE(...)                                                         \
  [=]([[maybe_unused]] const Inputs& in) -> Expected {                    \
    [[maybe_unused]] const auto [a, b, c] = std::array{in.a, in.b, in.c}; \
    return __VA_ARGS__;                                                   \
  }
