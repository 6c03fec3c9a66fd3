// Every matrix row against a product worked element by element, from its mnemonic and the manual's layout formulas.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <deque>

#include "isa/error.h"
#include "isa/table/table.h"
#include "tests/isa/vector/row_bench.h"
#include "tests/support/assembler.h"

namespace gcnsim::test {
namespace {

using isa::kFirstAgpr;
using isa::kLanes;
using RegisterFile = std::vector<isa::VectorRegister>;

int width_of_element(const std::string& type) { return std::stoi(type.substr(type.find_first_of("1368"))); }

// What a mnemonic says.
struct NamedProduct {
  explicit NamedProduct(const std::string& name) : mnemonic(name), sparse(name.starts_with("v_smfmac")) {
    std::size_t at = name.find('_', sparse ? 9 : 7);
    const auto number = [&] {
      std::size_t digits = 0;
      const int value = std::stoi(name.substr(++at), &digits);
      at += digits;
      return value;
    };
    m = number();
    n = number();
    k = number();
    const std::string rest = name.substr(at, name.ends_with("_1k") ? name.size() - at - 3 : std::string::npos);
    b_type = rest.substr(rest.rfind('_') + 1);
    a_type = b_type == "fp8" || b_type == "bf8" ? rest.substr(rest.size() - 7, 3) : b_type;
    width = width_of_element(a_type);
    // The shallowest rows of each type have as many blocks as fill the wave.
    const int shallowest =
        a_type == "bf16" && !name.ends_with("_1k") && !rest.starts_with("_") ? 2 : (width == 32 ? 1 : 4);
    blocks = width == 64 ? 16 / m : (k == shallowest ? kLanes / m : 1);
  }

  int sum_width() const { return width == 64 ? 64 : 32; }
  int b_registers() const { return n * k * blocks * width / kLanes / 32; }
  int a_registers() const { return b_registers() / (sparse ? 2 : 1); }
  int d_registers() const { return m * n * blocks * sum_width() / kLanes / 32; }

  std::string mnemonic;
  bool sparse;
  int m, n, k, blocks, width;
  std::string a_type, b_type;
};

std::string vector_range(int code, int count) {
  const int first = code % kFirstAgpr;
  return fmt::format("{}[{}:{}]", code < kFirstAgpr ? 'v' : 'a', first, first + count - 1);
}

struct MatrixCase {
  NamedProduct product;
  int a = 0, b = 4, d = kFirstAgpr;
  int c = kFirstAgpr;  // or the indices; negative for the constant 2
  int cbsz = 0, abid = 0, blgp = 0;

  std::string line(const isa::Target& target) const {
    const std::string constant = product.a_type == "i8" ? "2" : "2.0";
    const bool negates = product.width == 64 && target.name == "gfx942";
    const std::string last =
        negates ? fmt::format("neg:[{},{},{}]", blgp & 1, blgp / 2 & 1, blgp / 4) : fmt::format("blgp:{}", blgp);
    return fmt::format("{} {}, {}, {}, {} cbsz:{} abid:{} {}\n", product.mnemonic,
                       vector_range(d, product.d_registers()), vector_range(a, product.a_registers()),
                       vector_range(b, product.b_registers()),
                       c < 0 ? constant : vector_range(c, product.sparse ? 1 : product.d_registers()), cbsz, abid,
                       product.sparse ? "" : last);
  }
};

struct ItemPlace {
  int item;
  int lane;
};

std::uint64_t read_item(const RegisterFile& file, int first, ItemPlace at, int width) {
  const int index = first + at.item * width / 32;
  if (width == 64) return std::uint64_t{file[index + 1][at.lane]} << 32 | file[index][at.lane];
  return file[index][at.lane] >> at.item * width % 32 & ((1ULL << width) - 1);
}

ItemPlace factor_place(const NamedProduct& p, int block, int outer, int k) {
  const int per_lane = p.k / (kLanes / (p.m * p.blocks));
  return {k % per_lane, outer + p.m * (block + p.blocks * (k / per_lane))};
}

ItemPlace sum_place(const NamedProduct& p, int block, int i, int j) {
  // The matrix instruction calculator's layout, which differs from the manual's formula for this one shape.
  if (p.width == 64 && p.m == 4) return {0, 16 * i + 4 * block + j};
  const int height = p.width == 64 ? 1 : 4;
  const int blocks_in_item = (kLanes * height + p.m * p.n - 1) / (p.m * p.n);
  const int rows_in_item = kLanes / blocks_in_item / p.n;
  const int groups = p.m / (height * rows_in_item);
  return {i % height + height * (i / (height * rows_in_item) + groups * (block / blocks_in_item)),
          j + p.n * (i / height % rows_in_item + rows_in_item * (block % blocks_in_item))};
}

double flushed_below(double smallest, double value) {
  return std::abs(value) < smallest ? std::copysign(0.0, value) : value;
}

double element_value(const std::string& type, std::uint64_t bits, bool flush) {
  const reference::Value value{bits};
  if (type == "f16") return flushed_below(flush ? 0x1p-14 : 0, static_cast<double>(value.h()));
  if (type == "i8") return static_cast<double>(value.i(8));
  if (type == "f64") return value.d();
  if (type == "fp8" || type == "bf8") return reference::float8_value(type, static_cast<int>(bits));
  if (type == "xf32") return std::isnan(value.f()) ? NAN : reference::Value{bits >> 13 << 13}.f();
  return flushed_below(flush ? 0x1p-126 : 0, reference::Value{type == "bf16" ? bits << 16 : bits}.f());
}

// The factors of each term of one sum, in order of depth.
std::vector<std::array<double, 2>> terms_of(const MatrixCase& test, const RegisterFile& file, bool flush, int block,
                                            int i, int j) {
  const NamedProduct& p = test.product;
  const bool permutes = !p.sparse && p.width != 64;
  const int a_block = permutes ? (block >> test.cbsz << test.cbsz) + test.abid : block;
  std::vector<std::array<double, 2>> terms;
  for (int k = 0; k < p.k; ++k) {
    ItemPlace a = factor_place(p, a_block, i, k);
    ItemPlace b = factor_place(p, block, j, k);
    if (p.sparse) {
      if (k % 2 != 0) continue;
      a.item /= 2;
      const int per_set = 64 / p.width;
      const int set = test.cbsz == 0 ? test.abid % (16 / per_set) : 0;
      b.item = b.item / 4 * 4 + static_cast<int>(read_item(file, test.c, {set * per_set + a.item, a.lane}, 2));
    }
    const int l = b.lane;
    if (permutes)
      b.lane =
          std::array{l, l % 32, l % 32 + 32, (l + 16) % 64, l % 16, l % 16 + 16, l % 16 + 32, l % 16 + 48}[test.blgp];
    terms.push_back({element_value(p.a_type, read_item(file, test.a, a, p.width), flush),
                     element_value(p.b_type, read_item(file, test.b, b, p.width), flush)});
  }
  return terms;
}

std::uint64_t expected_sum(const MatrixCase& test, const RegisterFile& file, std::string_view target,
                           std::uint32_t mode, int block, int i, int j) {
  const NamedProduct& p = test.product;
  const bool flush_all = target == "gfx90a" && p.width == 16;
  const bool clamps = target == "gfx942" && (mode >> 23 & 1) != 0;
  const auto terms = terms_of(test, file, flush_all || (p.a_type == "f32" && (mode & 0x10) == 0), block, i, j);
  const reference::Value c{
      test.c < 0 ? 0 : read_item(file, p.sparse ? test.d : test.c, sum_place(p, block, i, j), p.sum_width())};
  if (p.a_type == "i8") {
    auto sum = static_cast<std::int64_t>(test.c < 0 ? 2 : c.i());
    for (const auto& [a, b] : terms) sum += static_cast<std::int64_t>(a * b);
    return static_cast<std::uint32_t>(clamps ? std::clamp<std::int64_t>(sum, INT32_MIN, INT32_MAX) : sum);
  }
  if (p.width == 64) {
    const auto sign = [&](int bit) { return target == "gfx942" && (test.blgp >> bit & 1) != 0 ? -1 : 1; };
    double sum = sign(2) * (test.c < 0 ? 2 : c.d());
    for (const auto& [a, b] : terms) sum = std::fma(sign(0) * a, sign(1) * b, sum);
    return std::isnan(sum) ? 0xfff8ULL << 48 : std::bit_cast<std::uint64_t>(sum);
  }
  const auto flushed = [&](float value) { return static_cast<float>(flushed_below(flush_all ? 0x1p-126 : 0, value)); };
  float sum = flushed(test.c < 0 ? 2 : c.f());
  bool all_finite = std::isfinite(sum);
  for (const auto& [a, b] : terms) {
    sum = flushed(std::fma(static_cast<float>(a), static_cast<float>(b), sum));
    all_finite = all_finite && std::isfinite(a) && std::isfinite(b);
  }
  if (clamps && all_finite && std::isinf(sum)) sum = std::copysign(std::numeric_limits<float>::max(), sum);
  return std::isnan(sum) ? 0xffc00000 : std::bit_cast<std::uint32_t>(sum);
}

RegisterFile expected_registers(const MatrixCase& test, const RegisterFile& before, std::string_view target,
                                std::uint32_t mode) {
  const NamedProduct& p = test.product;
  RegisterFile after = before;
  for (int element = 0; element < p.blocks * p.m * p.n; ++element) {
    const int block = element / (p.m * p.n), i = element / p.n % p.m, j = element % p.n;
    const std::uint64_t sum = expected_sum(test, before, target, mode, block, i, j);
    const auto [item, lane] = sum_place(p, block, i, j);
    for (int half = 0; half < p.sum_width() / 32; ++half)
      after[test.d + item * p.sum_width() / 32 + half][lane] = static_cast<std::uint32_t>(sum >> 32 * half);
  }
  return after;
}

// Tame values lie near 1, so that every term shows in its sum. The others are rich in edge cases.
void fill_items(RegisterFile& file, int first, int count, const std::string& type, bool tame, OperandSource& source) {
  const int width = width_of_element(type);
  const auto draw = [&]() -> std::uint64_t {
    const double near_one = static_cast<double>(source.bits() >> 11) * 0x1p-51 - 2;
    const std::uint64_t single =
        tame ? std::bit_cast<std::uint32_t>(static_cast<float>(near_one)) : source.value(isa::Type::kF32);
    if (type == "f64") return tame ? std::bit_cast<std::uint64_t>(near_one) : source.value(isa::Type::kF64);
    if (type == "f16")
      return tame ? std::bit_cast<std::uint16_t>(static_cast<reference::Half>(near_one))
                  : source.value(isa::Type::kF16) >> 16;
    if (type == "i32") return source.value(isa::Type::kI32);
    return width == 8 ? source.bits() & 0xff : single >> (32 - width);
  };
  for (int lane = 0; lane < kLanes; ++lane) {
    for (int index = first; index < first + count; index += width == 64 ? 2 : 1) {
      std::uint64_t bits = 0;
      for (int shift = 0; shift < 32; shift += width) bits |= draw() << shift;
      file[index][lane] = static_cast<std::uint32_t>(bits);
      if (width == 64) file[index + 1][lane] = static_cast<std::uint32_t>(bits >> 32);
    }
  }
}

// Each row plainly, with edge cases, and then with other registers and its modifiers.
std::vector<MatrixCase> matrix_cases(const isa::Target& target) {
  std::vector<MatrixCase> cases;
  int turn = 0;
  for (const isa::Opcode& row : isa::opcode_table().rows()) {
    if (!row.exists_on(target) || row.cost != isa::Cost::kMatrix) continue;
    const NamedProduct product(row.on(target.generation).mnemonic);
    cases.insert(cases.end(), 2, {.product = product, .c = product.sparse ? 8 : kFirstAgpr});
    const int sums = target.name == "gfx908" || ++turn % 2 == 0 ? kFirstAgpr + 16 : 16;
    MatrixCase varied{product, kFirstAgpr + 2, kFirstAgpr + 8, sums, sums + 32};
    if (target.name == "gfx908") ++turn;
    // The assembler lets only the smallest sums overlap their addends in part.
    if (product.d_registers() == 4) varied.c = sums - 2;
    if (target.name != "gfx908" && turn % 3 == 0) varied.c = -1;
    if (product.sparse) varied.c = 9;
    varied.blgp = 1 + turn % 7;
    varied.cbsz =
        product.sparse ? int{turn % 5 == 0} : std::min(1 + turn % 4, std::countr_zero(unsigned(product.blocks)));
    varied.abid = product.sparse ? 1 + turn % 3 : (turn / 2 | 1) % (1 << varied.cbsz);
    cases.push_back(varied);
  }
  return cases;
}

class MatrixRows : public testing::TestWithParam<const char*> {};

TEST_P(MatrixRows, EachGivesTheManualsProductOnAllHostPaths) {
  const isa::Target& target = target_named(GetParam());
  const std::vector<MatrixCase> cases = matrix_cases(target);
  ASSERT_GE(cases.size(), 60U);
  std::string text;
  for (const MatrixCase& test : cases) text += test.line(target);
  const std::vector<std::byte> code = assemble(target, text);
  std::deque<WaveBench> benches;
  for (const isa::HostPath path : isa::runnable_paths()) benches.emplace_back(target, code, path);

  OperandSource source;
  RegisterFile before(isa::kVectorRegisters);
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const MatrixCase& test = cases[index];
    const NamedProduct& p = test.product;
    const bool tame = index % 3 != 1;
    const std::string sum_type = p.mnemonic.substr(p.sparse ? 9 : 7, 3);
    fill_items(before, test.a, p.a_registers(), p.a_type, tame, source);
    fill_items(before, test.b, p.b_registers(), p.b_type, tame, source);
    fill_items(before, p.sparse || test.c < 0 ? test.d : test.c, p.d_registers(), sum_type, tame, source);
    if (p.sparse) fill_items(before, test.c, 1, "i8", tame, source);
    const auto mode = static_cast<std::uint32_t>(source.bits() & 0x8003ff);
    const RegisterFile expected = expected_registers(test, before, target.name, mode);
    for (WaveBench& bench : benches) {
      std::ranges::copy(before, bench.wave.vgpr.begin());
      bench.set_mode(mode);
      bench.set_exec(index % 2 == 0 ? 0 : source.bits());
      bench.run_one(index);
      const auto [wanted, got] = std::ranges::mismatch(expected, bench.wave.vgpr);
      if (wanted == expected.end()) continue;
      const auto lane = std::ranges::mismatch(*wanted, *got).in1 - wanted->begin();
      ADD_FAILURE() << fmt::format("{}in mode {:#x}, register {} of lane {} is {:#x}, not {:#x}", test.line(target),
                                   mode, wanted - expected.begin(), lane, (*got)[lane], (*wanted)[lane]);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, MatrixRows, testing::Values("gfx908", "gfx90a", "gfx942"),
                         [](const auto& each) { return std::string(each.param); });

TEST(MatrixRules, OnlyGfx90aFlushesDenormalHalves) {
  for (const char* target : {"gfx908", "gfx90a", "gfx942"}) {
    WaveBench bench(target, "v_mfma_f32_16x16x16f16 a[0:3], v[0:1], v[2:3], a[0:3]\nv_dot2_f32_f16 v4, v0, v2, 0");
    bench.v(0).fill(0x0001);  // 2^-24
    bench.v(2).fill(0x6400);  // 2^10
    bench.run();
    const float product = bench.program.target().name == "gfx90a" ? 0 : 0x1p-14F;
    EXPECT_EQ(std::bit_cast<float>(bench.v(kFirstAgpr + 3)[63]), 4 * product) << target;
    EXPECT_EQ(std::bit_cast<float>(bench.v(4)[63]), product) << target;
  }
}

TEST(MatrixRules, ABroadcastOfABlockThatIsNotThereFaults) {
  WaveBench bench("gfx90a", R"(
    v_mfma_f32_32x32x1f32 a[0:31], v0, v1, 0 cbsz:2
    v_mfma_f32_32x32x1f32 a[0:31], v0, v1, 0 cbsz:1 abid:2)");
  for (const std::size_t index : {0, 1})
    EXPECT_THAT([&] { bench.run_one(index); }, testing::ThrowsMessage<Fault>(testing::HasSubstr("is undefined")));
}

}  // namespace
}  // namespace gcnsim::test
