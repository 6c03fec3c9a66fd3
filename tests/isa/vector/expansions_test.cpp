// LLVM expands division and square roots into sequences that must give the IEEE result exactly.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstdio>
#include <memory>

#include "tests/isa/vector/row_bench.h"

namespace gcnsim::test {
namespace {

using reference::Expected;
using reference::Inputs;

// The instructions of a function that takes %a and %b, and returns `operation`, all in the first VGPRs.
std::string compiled(const char* target, const std::string& type, const std::string& operation, bool flush) {
  const std::string command = fmt::format(
      "echo 'define {0} @f({0} %a, {0} %b) {{ %r = {1} ret {0} %r }}' | llc-19 -mtriple=amdgcn -mcpu={2} "
      "-denormal-fp-math-f32={3} | grep -E '^\\s[sv]_' | grep -v s_setpc",
      type, operation, target, flush ? "preserve-sign" : "ieee");
  const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command.c_str(), "r"), pclose);
  std::string text;
  for (int c = 0; (c = std::fgetc(pipe.get())) != EOF;) text += static_cast<char>(c);
  return text;
}

void expect_expansion(const char* target, isa::Type type, const std::string& operation, const reference::Rule& rule,
                      bool flush = false) {
  const std::string name = type == isa::Type::kF64 ? "double" : (type == isa::Type::kF32 ? "float" : "half");
  WaveBench bench(target, compiled(target, name, fmt::format(fmt::runtime(operation), name), flush));
  ASSERT_GT(bench.program.instructions().size(), 5U);
  bench.set_mode(flush ? 0x3c0 : WaveBench::kDefaultMode);
  OperandSource source;
  for (int round = 0; round < 400; ++round) {
    std::array<Inputs, isa::kLanes> inputs;
    for (int lane = 0; lane < isa::kLanes; ++lane) {
      inputs[lane] = {{source.value(type)}, {source.value(type)}};
      bench.set_v64(0, lane, inputs[lane].a.bits);
      bench.set_v64(dwords(type), lane, inputs[lane].b.bits);
    }
    bench.run();
    for (int lane = 0; lane < isa::kLanes; ++lane) {
      const std::uint64_t actual = bench.v64(0, lane) & (type == isa::Type::kF16 ? 0xffff : ~0ULL);
      const Expected expected = rule(inputs[lane]);
      ASSERT_TRUE(matches(expected, actual, dwords(type)))
          << fmt::format("{} on {}: ({:#x}, {:#x}) gives {:#x}, not {:#x}", name, target, inputs[lane].a.bits,
                         inputs[lane].b.bits, actual, expected.bits);
    }
  }
}

constexpr const char* kDivision = "fdiv {} %a, %b";

TEST(VectorExpansions, F32DivisionIsExact) {
  for (const char* target : {"gfx600", "gfx900"})
    expect_expansion(target, isa::Type::kF32, kDivision, RULE(a.f() / b.f()));
}

TEST(VectorExpansions, F32DivisionIsExactWhileFlushing) {
  const auto flushed = [](float x) { return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(0.0F, x) : x; };
  // Tininess is judged as if the exponent had no lower limit.
  const auto quotient = [](double a, double b) {
    const bool tiny = std::abs(float(4 * a / b)) < 4 * std::numeric_limits<float>::min();
    return float(tiny ? 0 * a / b : a / b);
  };
  expect_expansion("gfx803", isa::Type::kF32, kDivision, RULE(quotient(flushed(a.f()), flushed(b.f()))), true);
}

TEST(VectorExpansions, F64DivisionIsExact) {
  for (const char* target : {"gfx600", "gfx900"})
    expect_expansion(target, isa::Type::kF64, kDivision, RULE(a.d() / b.d()));
}

// LLVM 19 multiplies by an f32 reciprocal, which can miss a tie.
TEST(VectorExpansions, F16DivisionIsWithinOneUlp) {
  for (const char* target : {"gfx803", "gfx900"}) {
    expect_expansion(target, isa::Type::kF16, kDivision,
                     RULE(reference::within(1, reference::Half(double(a.h()) / double(b.h())))));
  }
}

TEST(VectorExpansions, SquareRootsAreExact) {
  expect_expansion("gfx900", isa::Type::kF32, "call {0} @llvm.sqrt.f32({0} %a)", RULE(std::sqrt(a.f())));
  expect_expansion("gfx900", isa::Type::kF64, "call {0} @llvm.sqrt.f64({0} %a)", RULE(std::sqrt(a.d())));
}

}  // namespace
}  // namespace gcnsim::test
