// Moves within a lane, between lanes and SGPRs, and between registers chosen at run time.

#include "isa/execution/vector/indexing.h"
#include "isa/table/vector_rows.h"

namespace gcnsim::isa::valu {
namespace {

constexpr auto kMove = [](U32 a) { return a; };
using MoveLoop = LaneLoop<std::remove_const_t<decltype(kMove)>>;

// Reads one lane, whether EXEC enables it or not.
void copy_lane_to_sgpr(Wave& wave, const Instruction& instruction, U32 lane) {
  const Operand& source = instruction.src[0];
  wave.sgpr[instruction.dst.code] =
      source.kind == OperandKind::kVector ? wave.vgpr[source.code][lane % kLanes] : read_scalar(wave, source);
}

void read_lane(Wave& wave, const Instruction& instruction) {
  copy_lane_to_sgpr(wave, instruction, read_scalar(wave, instruction.src[1]));
}

void read_first_lane(Wave& wave, const Instruction& instruction) {
  copy_lane_to_sgpr(wave, instruction, std::countr_zero(wave.exec()));
}

void write_lane(Wave& wave, const Instruction& instruction) {
  wave.vgpr[instruction.dst.code][read_scalar(wave, instruction.src[1]) % kLanes] =
      read_scalar(wave, instruction.src[0]);
}

void swap_vgprs(Wave& wave, const Instruction& instruction) {
  VectorRegister& first = wave.vgpr[instruction.dst.code];
  VectorRegister& second = wave.vgpr[instruction.src[0].code];
  const VectorRegister old_first = first;
  const LaneMask active = wave.exec();
  blend_register(first, second, active);
  blend_register(second, old_first, active);
}

// Each source gives the one of its registers that op_sel picks.
template <HostPath kPath>
void move_pair(Wave& wave, const Instruction& instruction) {
  Frame frame(wave, instruction, kPath);
  for (int i = 0; i < 2; ++i) {
    frame.fetch(i, Type::kPackedF32);
    copy_register(frame.result[i], frame.source[i][instruction.vector.op_sel >> i & 1]);
  }
  write_active_lanes(frame);
}

void add_cdna_move_rows(VectorRows& rows) {
  using enum Encoding;
  using enum Trait;
  const auto agpr_move = [&](Encoding encoding, std::string_view name, int number, Trait traits, Feature first) {
    rows.add(encoding, name, on_gfx9(number), Cost::kAgprMove, MoveLoop::kSignature, MoveLoop::kHandlers)
        .with(traits)
        .with(Affinity::kSum)
        .needs(first);
  };
  agpr_move(kVop3p, "v_accvgpr_read_b32", 88, kAgprSource, Feature::kMatrix);
  agpr_move(kVop3p, "v_accvgpr_write_b32", 89, kAgprDestination, Feature::kMatrix);
  agpr_move(kVop1, "v_accvgpr_mov_b32", 82, kAgprSource | kAgprDestination | kNoLongForms, Feature::kCdna2);

  constexpr Type kPair = Type::kPackedF32;
  rows.add(kVop3p, "v_pk_mov_b32", on_gfx9(51), Cost::kPacked32, {.dst = kPair, .src = {kPair, kPair}},
           Handlers::of(
               [](auto path) { return &Compiled<path()>::template run<move_pair<path()>, Wave&, const Instruction&>; }))
      .with(Affinity::kSum)
      .needs(Feature::kCdna2);
  rows.vop1("v_mov_b64", on_gfx9(56), Cost::kPacked32, [](Split<U64> a) { return a; })
      .with(Affinity::kSum)
      .needs(Feature::kCdna3);
}

template <bool kSource, bool kDestination, Handler kMoveHandler>
void move_relative(Wave& wave, const Instruction& instruction) {
  const U32 m0 = wave.sgpr[kM0];
  run_with_offsets(wave, instruction, {.src = {kSource ? m0 : 0}, .dst = kDestination ? m0 : 0}, kMoveHandler);
}

template <bool kSource, bool kDestination>
void add_relative_move(VectorRows& rows, std::string_view name, Numbers numbers) {
  rows.add(Encoding::kVop1, name, numbers, Cost::kFullRate, MoveLoop::kSignature,
           Handlers::of([](auto path) { return move_relative<kSource, kDestination, MoveLoop::kHandler<path()>>; }))
      .with(kSource ? Trait::kRelativeSource : Trait::kNone)
      .with(kDestination ? Trait::kRelativeDestination : Trait::kNone);
}

}  // namespace

void add_move_rows(VectorRows& rows) {
  using enum Cost;
  using enum Encoding;
  using enum Trait;
  constexpr Signature kUnary = MoveLoop::kSignature;
  constexpr Signature kWithLane{.dst = Type::kU32, .src = {Type::kU32, Type::kU32}};
  constexpr Handler kNothing = [](Wave&, const Instruction&) {};

  rows.add(kVop1, "v_nop", numbered(0, 0), kFullRate, {}, {kNothing, kNothing});
  // Float exceptions are not recorded, so there are none to clear.
  rows.add(kVop1, "v_clrexcp", numbered(65, 53), kFullRate, {}, {kNothing, kNothing});
  rows.vop1("v_mov_b32", numbered(1, 1), kFullRate, kMove).with(Affinity::kSum);
  rows.vop2("v_cndmask_b32", numbered(0, 0), kFullRate, [](U32 a, U32 b, bool second) { return second ? b : a; })
      .with(Affinity::kSum);
  rows.add(kVop1, "v_swap_b32", on_gfx9(81), kSwap, kUnary, {swap_vgprs, swap_vgprs})
      .with(kSwaps | kReadsDestination | kNoLongForms);

  rows.add(kVop1, "v_readfirstlane_b32", numbered(2, 2), kFullRate, kUnary, {read_first_lane, read_first_lane})
      .with(kScalarDestination | kNoLongForms)
      .with(Affinity::kSum);
  rows.add(kVop2, "v_readlane_b32", numbered(1, 649), kFullRate, kWithLane, {read_lane, read_lane})
      .encoded_from(Generation::kGfx8, kVop3)
      .with(kSelectsLane | kScalarDestination | kNoLongForms)
      .with(Affinity::kShift);
  rows.add(kVop2, "v_writelane_b32", numbered(2, 650), kFullRate, kWithLane, {write_lane, write_lane})
      .encoded_from(Generation::kGfx8, kVop3)
      .with(kSelectsLane | kReadsDestination | kNoLongForms)
      .with(Affinity::kShift);

  add_relative_move<false, true>(rows, "v_movreld_b32", {66, 66, 54, kAbsent});
  add_relative_move<true, false>(rows, "v_movrels_b32", {67, 67, 55, kAbsent});
  add_relative_move<true, true>(rows, "v_movrelsd_b32", {68, 68, 56, kAbsent});
  add_cdna_move_rows(rows);
}

}  // namespace gcnsim::isa::valu
