// Sums of differences, dot products, and the helpers made for graphics.

#include "isa/execution/vector/float_math.h"
#include "isa/execution/vector/flushing.h"
#include "isa/execution/vector/integer_math.h"
#include "isa/instruction/program.h"
#include "isa/table/vector_rows.h"

namespace gcnsim::isa::valu {
namespace {

U32 absolute_difference(U32 a, U32 b) { return std::max(a, b) - std::min(a, b); }

// When masked, the elements that are 0 in `reference` do not count.
template <int kWidth, bool kMasked = false>
U32 sum_of_differences(U32 sample, U32 reference) {
  U32 sum = 0;
  for (int i = 0; i < 32 / kWidth; ++i) {
    const U32 wanted = element<kWidth>(reference, i);
    sum += kMasked && wanted == 0 ? 0 : absolute_difference(element<kWidth>(sample, i), wanted);
  }
  return sum;
}

Saturable<U32> accumulated(U32 sum, U32 accumulator) { return add_with_carry(sum, accumulator).value; }

// Slides the reference over four byte positions of `samples`, with a 16-bit accumulator for each.
template <bool kMasked>
Saturable<U64> sliding_differences(U64 samples, U32 reference, U64 accumulators) {
  Saturable<U64> sums{};
  for (int i = 0; i < 4; ++i) {
    const auto sum =
        saturable<U16>(sum_of_differences<8, kMasked>(U32(samples >> 8 * i), reference) + U16(accumulators >> 16 * i));
    sums.wrapped |= U64{sum.wrapped} << 16 * i;
    sums.saturated |= U64{sum.saturated} << 16 * i;
  }
  return sums;
}

void add_difference_rows(VectorRows& rows) {
  using enum Cost;
  rows.vop3("v_sad_u8", numbered(346, 473), kFullRate,
            [](U32 a, U32 b, U32 c) { return accumulated(sum_of_differences<8>(a, b), c); });
  rows.vop3("v_sad_hi_u8", numbered(347, 474), kFullRate,
            [](U32 a, U32 b, U32 c) { return accumulated(sum_of_differences<8>(a, b) << 16, c); });
  rows.vop3("v_sad_u16", numbered(348, 475), kFullRate,
            [](U32 a, U32 b, U32 c) { return accumulated(sum_of_differences<16>(a, b), c); });
  rows.vop3("v_sad_u32", numbered(349, 476), kFullRate,
            [](U32 a, U32 b, U32 c) { return accumulated(absolute_difference(a, b), c); });
  rows.vop3("v_msad_u8", numbered(369, 484), kFullRate,
            [](U32 a, U32 b, U32 c) { return accumulated(sum_of_differences<8, true>(a, b), c); });
  rows.vop3("v_qsad_pk_u16_u8", from_gfx7(370, 485), kQuarterRate,
            [](U64 a, U32 b, U64 c) { return sliding_differences<false>(a, b, c); })
      .with(Trait::kWritesEarly);
  rows.vop3("v_mqsad_pk_u16_u8", numbered(371, 486), kQuarterRate,
            [](U64 a, U32 b, U64 c) { return sliding_differences<true>(a, b, c); })
      .with(Trait::kWritesEarly);
  rows.vop3("v_mqsad_u32_u8", from_gfx7(373, 487), kQuarterRate,
            [](U64 a, U32 b, U128 c) {
              Saturable<U128> sums{};
              for (int i = 0; i < 4; ++i) {
                const auto sum = accumulated(sum_of_differences<8, true>(U32(a >> 8 * i), b), c[i]);
                sums.wrapped[i] = sum.wrapped;
                sums.saturated[i] = sum.saturated;
              }
              return sums;
            })
      .with(Trait::kWritesEarly);
  rows.vop3("v_lerp_u8", numbered(333, 461), kFullRate, [](U32 a, U32 b, U32 round_up) {
    return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f) + ((a ^ b) & round_up & 0x01010101);
  });
}

template <int kWidth, typename T>
Saturable<T> dot_product(T a, T b, T accumulator) {
  T sum = 0;
  for (int i = 0; i < 32 / kWidth; ++i) sum += element<kWidth>(a, i) * element<kWidth>(b, i);
  return saturable<T>(I64{sum} + accumulator);
}

template <typename T, typename Half>
Saturable<T> dot_product(Packed<Half> a, Packed<Half> b, T accumulator) {
  return saturable<T>(I64{T{a.low} * b.low} + I64{T{a.high} * b.high} + accumulator);
}

// gfx90a flushes the f16 sources whatever the mode.
template <Handler kDot>
void dot_of_halves(Wave& wave, const Instruction& instruction) {
  constexpr U32 kF16Denormals = 0xc0;
  const Target& target = wave.machine->program.target();
  const Mode mode = wave.mode;
  if (target.has(Feature::kCdna2) && !target.has(Feature::kCdna3)) wave.mode.bits &= ~kF16Denormals;
  kDot(wave, instruction);
  wave.mode = mode;
}

void add_dot_rows(VectorRows& rows) {
  const auto dot = [&](std::string_view name, int number, auto expression) -> Opcode& {
    return rows.vop3p(name, number, expression).with(Trait::kDotProduct).needs(Feature::kDeepLearning);
  };
  // CDNA's short form of a row, which adds to its destination.
  const auto in_place = [&](std::string_view name, int number, const Opcode& row) {
    rows.add(Encoding::kVop2, name, on_gfx9(number), row.cost, row.signature, row.handlers)
        .with(Trait::kDotProduct | Trait::kAccumulates | Trait::kNoSdwa)
        .needs(Feature::kMatrix);
  };
  in_place("v_dot2c_i32_i16", 56,
           dot("v_dot2_i32_i16", 38, [](Packed<I16> a, Packed<I16> b, I32 c) { return dot_product(a, b, c); }));
  dot("v_dot2_u32_u16", 39, [](Packed<U16> a, Packed<U16> b, U32 c) { return dot_product(a, b, c); });
  in_place("v_dot4c_i32_i8", 57, dot("v_dot4_i32_i8", 40, [](I32 a, I32 b, I32 c) { return dot_product<8>(a, b, c); }));
  dot("v_dot4_u32_u8", 41, [](U32 a, U32 b, U32 c) { return dot_product<8>(a, b, c); });
  in_place("v_dot8c_i32_i4", 58, dot("v_dot8_i32_i4", 42, [](I32 a, I32 b, I32 c) { return dot_product<4>(a, b, c); }));
  dot("v_dot8_u32_u4", 43, [](U32 a, U32 b, U32 c) { return dot_product<4>(a, b, c); });

  constexpr auto kOfHalves = [](Packed<F16> a, Packed<F16> b, float c) {
    return static_cast<float>(double{a.low * b.low} + double{a.high * b.high} + c);
  };
  // Flushes f32 denormals whatever the mode.
  using Loop = LaneLoop<std::remove_const_t<decltype(kOfHalves)>, kFlushesF32>;
  in_place("v_dot2c_f32_f16", 55,
           rows.add(Encoding::kVop3p, "v_dot2_f32_f16", on_gfx9(35), Cost::kFullRate, Loop::kSignature,
                    Handlers::of([](auto path) { return dot_of_halves<Loop::kHandler<path()>>; }))
               .with(Trait::kDotProduct)
               .needs(Feature::kDeepLearning));
}

// Where a direction meets a cube map.
struct CubePoint {
  float face;
  float s;
  float t;
  float major_axis;
};

CubePoint cube_point(float x, float y, float z, Context at) {
  const auto size = [&](float value) { return std::abs(compared(value, at.denormals)); };
  const auto is_negative = [&](float value) { return compared(value, at.denormals) < 0; };
  if (size(z) >= size(x) && size(z) >= size(y))
    return is_negative(z) ? CubePoint{5, -x, -y, z} : CubePoint{4, x, -y, z};
  if (size(y) >= size(x)) return is_negative(y) ? CubePoint{3, x, -z, y} : CubePoint{2, x, z, y};
  return is_negative(x) ? CubePoint{1, z, -y, x} : CubePoint{0, -z, -y, x};
}

// The shader engines that a screen rectangle touches: the Vega manual's table, a hex digit an entry.
constexpr std::string_view kScreenPartitions =
    "137f5fff7fffffff"
    "f26efafffbffffff"
    "df4cff5fffdfffff"
    "9bf8fffafffeffff"
    "ffff4cdf6fffefff"
    "fffff89bf99ffdff"
    "ffff7f13ff9fffbf"
    "ffff6ef26ff6fff7"
    "bfffffff23bfafff"
    "f7fffffff19df5ff"
    "ffefffffef8cffaf"
    "fffdffff67f4fff5"
    "9fffdfffffff8cef"
    "f66ffefffffff467"
    "ff6fff7fffffbf23"
    "9ff9fffbffff9df1";

void add_graphics_helper_rows(VectorRows& rows) {
  using enum Cost;
  rows.vop3("v_cubeid_f32", numbered(324, 452), kFullRate,
            [](float x, float y, float z, Context at) { return cube_point(x, y, z, at).face; });
  rows.vop3<kChoosesNan>("v_cubesc_f32", numbered(325, 453), kFullRate,
                         [](float x, float y, float z, Context at) { return cube_point(x, y, z, at).s; });
  rows.vop3<kChoosesNan>("v_cubetc_f32", numbered(326, 454), kFullRate,
                         [](float x, float y, float z, Context at) { return cube_point(x, y, z, at).t; });
  rows.vop3("v_cubema_f32", numbered(327, 455), kFullRate,
            [](float x, float y, float z, Context at) { return 2 * cube_point(x, y, z, at).major_axis; });
  rows.vop3("v_mullit_f32", before_gfx8(336), kFullRate, [](float a, float b, float c, Context at) {
    return b > -kLargest<float> && c > 0 ? legacy_product(a, b, at.denormals) : -kLargest<float>;
  });
  rows.vop1("v_screen_partition_4se_b32", on_gfx9(55), kFullRate, [](U32 a) {
    const char digit = kScreenPartitions[a & 0xff];
    return U32(digit <= '9' ? digit - '0' : digit - 'a' + 10);
  });
}

}  // namespace

void add_media_rows(VectorRows& rows) {
  add_difference_rows(rows);
  add_dot_rows(rows);
  add_graphics_helper_rows(rows);
}

}  // namespace gcnsim::isa::valu
