#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <random>

#include "frontend/compiler/recipe.h"
#include "frontend/support/strings.h"
#include "tests/frontend/compiler/recipe_test.h"

// Every extension that the device advertises, against references that follow Khronos's specifications.
namespace gcnsim::frontend {
namespace {

using U32 = std::uint32_t;
using U64 = std::uint64_t;

// An expression of OpenCL C in the uints a, b and c, and the value that it must have as a ulong.
struct Call {
  std::string expression;
  std::function<U64(U32 a, U32 b, U32 c)> reference;
};

U64 wide(U32 high, U32 low) { return U64{high} << 32 | low; }
int byte_of(U32 word, int index) { return static_cast<int>(word >> 8 * index & 0xff); }
int as_int(U32 word) { return static_cast<int>(word); }
template <typename T>
T median(T a, T b, T c) {
  return std::clamp(a, std::min(b, c), std::max(b, c));
}

U32 sad(U32 a, U32 b, bool masks = false) {
  U32 sum = 0;
  for (int i = 0; i < 4; ++i) sum += masks && byte_of(b, i) == 0 ? 0 : std::abs(byte_of(a, i) - byte_of(b, i));
  return sum;
}

U64 quad_sad(U64 window, U32 pattern, U64 sums, bool masks) {
  U64 result = 0;
  for (int i = 0; i < 4; ++i) result |= (((sums >> 16 * i) + sad(window >> 8 * i, pattern, masks)) & 0xffff) << 16 * i;
  return result;
}

U32 lerp(U32 a, U32 b, U32 c) {
  U32 result = 0;
  for (int i = 0; i < 4; ++i) result |= U32((byte_of(a, i) + byte_of(b, i) + (byte_of(c, i) & 1)) / 2) << 8 * i;
  return result;
}

template <typename T>
U32 bit_field(T value, U32 offset, U32 width) {
  offset &= 31;
  width &= 31;
  if (width == 0) return 0;
  return offset + width < 32 ? T(U32(value) << (32 - offset - width)) >> (32 - width) : value >> offset;
}

#define CALL(text, value)                                                                                     \
  Call {                                                                                                      \
    text, []([[maybe_unused]] U32 a, [[maybe_unused]] U32 b, [[maybe_unused]] U32 c) -> U64 { return value; } \
  }

std::vector<Call> media_calls() {
  return {
      CALL("amd_pack(convert_float4(as_uchar4(a)))", a),
      CALL("amd_unpack0(a)", byte_of(a, 0)),
      CALL("amd_unpack1(a)", byte_of(a, 1)),
      CALL("amd_unpack2(a)", byte_of(a, 2)),
      CALL("amd_unpack3((uint4)(b, a, b, c)).y", byte_of(a, 3)),
      CALL("amd_bitalign(a, b, c)", U32(wide(a, b) >> (c & 31))),
      CALL("amd_bytealign(a, b, c)", U32(wide(a, b) >> 8 * (c & 3))),
      CALL("amd_lerp(a, b, c)", lerp(a, b, c)),
      CALL("amd_sad(a, b, c)", c + sad(a, b)),
      CALL("amd_sadhi(a, b, c)", c + (sad(a, b) << 16)),
      CALL("amd_sad4((uint4)(a, b, c, a), (uint4)(b, c, a, 0), c)", c + sad(a, b) + sad(b, c) + sad(c, a) + sad(a, 0))};
}

std::vector<Call> media2_calls() {
  return {CALL("amd_msad(a, b, c)", c + sad(a, b, true)),
          CALL("amd_qsad(upsample(a, b), c, upsample(b, c) & 0x7fff7fff7fff7fff)",
               quad_sad(wide(a, b), c, wide(b, c) & 0x7fff7fff7fff7fff, false)),
          CALL("amd_mqsad(upsample(a, b), c, upsample(b, c) & 0x7fff7fff7fff7fff)",
               quad_sad(wide(a, b), c, wide(b, c) & 0x7fff7fff7fff7fff, true)),
          CALL("amd_sadw(a, b, c)",
               c + std::abs(as_int(a >> 16) - as_int(b >> 16)) + std::abs(as_int(a & 0xffff) - as_int(b & 0xffff))),
          CALL("amd_sadd(a, b, c)", c + std::max(a, b) - std::min(a, b)),
          CALL("amd_bfm(a, b)", ((1U << (a & 31)) - 1) << (b & 31)),
          CALL("amd_bfe(a, b, c)", bit_field(a, b, c)),
          CALL("(uint)amd_bfe((int)a, b, c)", bit_field(as_int(a), b, c)),
          CALL("amd_min3(a, b, c)", std::min({a, b, c})),
          CALL("amd_max3(a, b, c)", std::max({a, b, c})),
          CALL("amd_median3(a, b, c)", median(a, b, c)),
          CALL("amd_min3((int)a, (int)b, (int)c)", std::min({as_int(a), as_int(b), as_int(c)})),
          CALL("amd_max3((int)a, (int)b, (int)c)", std::max({as_int(a), as_int(b), as_int(c)})),
          CALL("amd_median3((int)a, (int)b, (int)c)", median(as_int(a), as_int(b), as_int(c))),
          CALL("amd_min3(1.0f * (a >> 8), 1.0f * (b >> 8), 1.0f * (c >> 8))", std::min({a, b, c}) >> 8),
          CALL("amd_max3(1.0f * (a >> 8), 1.0f * (b >> 8), 1.0f * (c >> 8))", std::max({a, b, c}) >> 8),
          CALL("amd_median3(1.0f * (a >> 8), 1.0f * (b >> 8), 1.0f * (c >> 8))", median(a, b, c) >> 8)};
}

// Each call finds FIRST in a cell of that space and must return it. Its value is what it leaves there.
std::vector<Call> atomic_calls(const std::string& space, bool is_wide, std::vector<Call> calls) {
  for (Call& call : calls) {
    const std::string cell = "(" + space + (is_wide ? " ulong*)" : " uint*)") + space + "_cell";
    const std::string first = is_wide ? "upsample(c, a)" : "a";
    const std::string function = replaced(replaced(replaced(call.expression, "CELL", cell), "FIRST", first), "VALUE",
                                          is_wide ? "upsample(a, b)" : "b");
    call.expression = "(*" + cell + " = " + first + ", " + function + " == " + first + " ? *" + cell + " : 12345)";
  }
  return calls;
}

template <typename T>
std::vector<Call> base_atomics(const std::string& space) {
  return atomic_calls(
      space, sizeof(T) == 8,
      {CALL("atom_add(CELL, VALUE)", T(wide(c, a) + wide(a, b))),
       CALL("atom_sub(CELL, VALUE)", T(wide(c, a) - wide(a, b))), CALL("atom_xchg(CELL, VALUE)", T(wide(a, b))),
       CALL("atom_inc(CELL)", T(wide(c, a) + 1)), CALL("atom_dec(CELL)", T(wide(c, a) - 1)),
       CALL("atom_cmpxchg(CELL, FIRST ^ (b & 1), VALUE)", T(b & 1 ? wide(c, a) : wide(a, b)))});
}

template <typename T>
std::vector<Call> extended_atomics(const std::string& space) {
  return atomic_calls(space, sizeof(T) == 8,
                      {CALL("atom_min(CELL, VALUE)", std::min(T(wide(c, a)), T(wide(a, b)))),
                       CALL("atom_max(CELL, VALUE)", std::max(T(wide(c, a)), T(wide(a, b)))),
                       CALL("atom_and(CELL, VALUE)", T(wide(c, a) & wide(a, b))),
                       CALL("atom_or(CELL, VALUE)", T(wide(c, a) | wide(a, b))),
                       CALL("atom_xor(CELL, VALUE)", T(wide(c, a) ^ wide(a, b)))});
}

std::vector<Call> calls_of(std::string_view extension) {
  const auto in_both_spaces = [](auto calls_in) {
    std::vector<Call> calls = calls_in("global");
    std::ranges::move(calls_in("local"), std::back_inserter(calls));
    return calls;
  };
  const std::map<std::string_view, std::vector<Call>> calls{
      {"cl_khr_byte_addressable_store",
       {CALL("(*global_cell = a, ((global uchar*)global_cell)[1] = b, *global_cell)", (a & ~0xff00U) | (b & 0xff)
                                                                                                           << 8)}},
      {"cl_khr_fp64",
       {CALL("as_ulong(fma((double)a, 0.1, (double)b))", std::bit_cast<U64>(std::fma(1.0 * a, 0.1, 1.0 * b))),
        CALL("as_ulong(sqrt((double)a) / (b + 1.0))", std::bit_cast<U64>(std::sqrt(1.0 * a) / (b + 1.0)))}},
      {"cl_khr_fp16",
       {CALL("fma((half)(a & 31), (half)(b & 31), (half)(c & 31))", (a & 31) * (b & 31) + (c & 31)),
        CALL("fmax((half2)(a & 255), (half2)(0, b & 255)).y", std::max(a & 255, b & 255))}},
      {"cl_khr_global_int32_base_atomics", base_atomics<U32>("global")},
      {"cl_khr_global_int32_extended_atomics", extended_atomics<U32>("global")},
      {"cl_khr_local_int32_base_atomics", base_atomics<U32>("local")},
      {"cl_khr_local_int32_extended_atomics", extended_atomics<U32>("local")},
      {"cl_khr_int64_base_atomics", in_both_spaces(base_atomics<U64>)},
      {"cl_khr_int64_extended_atomics", in_both_spaces(extended_atomics<U64>)},
      {"cl_amd_media_ops", media_calls()},
      {"cl_amd_media_ops2", media2_calls()}};
  return calls.at(extension);
}

#undef CALL

class Extensions : public Recipe, public ::testing::WithParamInterface<const char*> {
 protected:
  static constexpr int kItems = 64;

  // Expects each call to give its reference's value in every work-item.
  void expect_values(const std::string& prelude, const std::vector<Call>& calls) const {
    std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
    // Some bytes are zero, which the masked operations skip.
    const std::vector<U32> inputs =
        tabulate(3 * kItems, [&](int i) { return U32(random() & ~(0xffUL << 8 * (i % 7))); });
    std::string in = "arg in=uint[192]:";
    for (const U32 input : inputs) in += std::to_string(input) + ',';
    in.pop_back();
    std::string source = prelude + R"(
      kernel void k(global const uint* in, global ulong* cells, global ulong* out) {
        const uint i = get_local_id(0), a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];
        local ulong local_cells[64];
        local ulong* local_cell = local_cells + i;
        global ulong* global_cell = cells + i;
        out += i;)";
    for (const Call& call : calls) source += "\n*out = " + call.expression + "; out += 64;";
    const Finished finished =
        run_both_ways(source + "}",
                      {std::string("device ") + GetParam(), "global 64", in, "arg cells=ulong[64]",
                       "arg out=ulong[" + std::to_string(kItems * calls.size()) + "]"},
                      "-Werror -fno-strict-aliasing");
    const std::vector<U64> out = finished.launch->read<U64>("out", kItems * calls.size());
    for (std::size_t n = 0; n < calls.size(); ++n)
      EXPECT_EQ(
          tabulate(kItems, [&](int i) { return out[n * kItems + i]; }),
          tabulate(kItems,
                   [&](int i) { return calls[n].reference(inputs[3 * i], inputs[3 * i + 1], inputs[3 * i + 2]); }))
          << calls[n].expression;
  }
};

TEST_P(Extensions, EveryAdvertisedOneComputesWhatItsSpecificationSays) {
  std::string prelude;
  std::vector<Call> calls;
  for (const std::string_view extension : language_extensions(*isa::find_target(GetParam()))) {
    prelude += replaced("#ifdef NAME\n#pragma OPENCL EXTENSION NAME : enable\n#else\n#error NAME\n#endif\n", "NAME",
                        extension);
    std::ranges::move(calls_of(extension), std::back_inserter(calls));
  }
  expect_values(prelude, calls);
}

INSTANTIATE_TEST_SUITE_P(Generations, Extensions, ::testing::Values("gfx600", "gfx701", "gfx803", "gfx906"));

// ethminer tests the extension's macro and never enables it, and xmrig does both. They mix vectors with scalars and
// plain int literals, and turn a 64-bit word by aligning its halves.
TEST_F(Recipe, MinersFindTheMediaOperations) {
  for (const char* pragmas :
       {"",
        "#pragma OPENCL EXTENSION cl_amd_media_ops : enable\n#pragma OPENCL EXTENSION cl_amd_media_ops2 : enable\n"}) {
    const Finished finished =
        run_both_ways(std::string("#if defined cl_amd_media_ops && defined cl_amd_media_ops2\n") + pragmas + R"(
      #define TURN(halves, bits) as_ulong(amd_bitalign(halves, halves.s10, 32 - (bits)))
      #define BYTE(word, index) amd_bfe(word, (index) << 3U, 8U)
      #endif
      kernel void k(global ulong* x) { const uint2 halves = as_uint2(x[0]); x[0] = TURN(halves, 12); x[1] = BYTE(halves.y, 2); })",
                      {"global 1", "arg x=ulong[2]:0x0123456789abcdef"}, "-Werror");
    EXPECT_THAT(finished.launch->read<U64>("x", 2), ElementsAre(std::rotl(U64{0x0123456789abcdef}, 12), 0x23));
  }
}

TEST_F(Recipe, AProgramMayBringItsOwnMediaOperations) {
  const Finished finished = run_both_ways(
      "static inline uint amd_bfe(uint x, uint at, uint bits) { return x >> at & ~(~0u << bits); }\n"
      "kernel void k(global uint* x) { x[0] = amd_bfe(x[0], 4, 8); }",
      {"global 1", "arg x=uint[1]:0x1234"});
  EXPECT_THAT(finished.launch->read<U32>("x", 1), ElementsAre(0x23));
}

}  // namespace
}  // namespace gcnsim::frontend
