// The steps that compilers put around a Newton-Raphson division.

#include "isa/execution/vector/division.h"
#include "isa/table/vector_rows.h"

namespace gcnsim::isa::valu {
namespace {

template <typename T>
constexpr auto kDivisionScale = [](T a, T b, T c, Context at) { return division_scale(a, b, c, at); };

template <typename T>
constexpr auto kDivisionFixup = [](T a, T b, T c, Context at) -> T { return division_fixup(+a, +b, +c, at); };

// Ordinary quotients are not scaled, and need only the host's own instruction. The others are too rare to vectorise.
template <Handler kPlain, Handler kScaling>
void fuse_by_vcc(Wave& wave, const Instruction& instruction) {
  ((wave.pair(kVcc) & wave.exec()) == 0 ? kPlain : kScaling)(wave, instruction);
}

template <typename T>
void add_fmas_row(VectorRows& rows, std::string_view name, Numbers numbers, Cost cost) {
  auto plain = [](T a, T b, T c, Context at) { return fused(a, b, c, at.denormals); };
  auto scaling = [](T a, T b, T c, Context at) { return division_fused(a, b, c, at); };
  using Plain = LaneLoop<decltype(plain), kKeepsInputs>;
  using Scaling = LaneLoop<decltype(scaling), kKeepsInputs>;
  rows.add(Encoding::kVop3, name, numbers, cost, Plain::kSignature, Handlers::of([](auto path) {
             return fuse_by_vcc<Plain::template kHandler<path()>, Scaling::template kHandler<HostPath::kPortable>>;
           }))
      .with(Trait::kReadsVcc);
}

}  // namespace

void add_division_rows(VectorRows& rows) {
  using enum Cost;
  constexpr FloatRules kScaleRules{.fixes_rounding = true, .retries_on_nan = true};
  rows.vop3<kScaleRules>("v_div_scale_f32", numbered(365, 480), kQuarterRate, kDivisionScale<float>);
  rows.vop3<kScaleRules>("v_div_scale_f64", numbered(366, 481), kAdd64, kDivisionScale<double>);
  add_fmas_row<float>(rows, "v_div_fmas_f32", numbered(367, 482), kQuarterRate);
  add_fmas_row<double>(rows, "v_div_fmas_f64", numbered(368, 483), kMultiply64);
  rows.vop3<kRetriesOnNan>("v_div_fixup_f32", numbered(351, 478), kQuarterRate, kDivisionFixup<float>);
  rows.vop3<kRetriesOnNan>("v_div_fixup_f64", numbered(352, 479), kAdd64, kDivisionFixup<double>);
  rows.vop3<kRetriesOnNan>("v_div_fixup_f16", from_gfx8(495), kFullRate, kDivisionFixup<F16>)
      .renamed_from(Generation::kGfx9, "v_div_fixup_legacy_f16");
  rows.vop3_op_sel<kRetriesOnNan>("v_div_fixup_f16", 519, kDivisionFixup<F16>);
}

}  // namespace gcnsim::isa::valu
