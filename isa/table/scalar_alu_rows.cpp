// Scalar moves, arithmetic, logic and compares.

#include <algorithm>
#include <bit>
#include <functional>

#include "isa/execution/register_limits.h"
#include "isa/table/families.h"
#include "isa/table/scalar_row.h"

namespace gcnsim::isa::scalar {
namespace {

template <typename T>
constexpr U32 kBits = sizeof(T) * 8;

// SCC is the carry or borrow.
Flagged<U32> carried(U64 exact) { return {static_cast<U32>(exact), exact >> 32 != 0}; }

// SCC is the signed overflow.
Flagged<I32> overflowed(I64 exact) { return {static_cast<I32>(exact), exact != static_cast<I32>(exact)}; }

// SCC tells whether the first was chosen.
template <typename T>
Flagged<T> chosen(bool first, T a, T b) {
  return {first ? a : b, first};
}

U32 magnitude(U32 value) { return static_cast<I32>(value) < 0 ? -value : value; }

template <typename T>
T bit(U32 position) {
  return T{1} << position % kBits<T>;
}

// `control` holds the field's offset in its low bits and its width in bits 22:16.
template <typename T>
T bit_field(T value, U32 control) {
  const U32 width = control >> 16 & 0x7f;
  if (width == 0) return 0;
  const U32 above = kBits<T> - std::min(width, kBits<T>);
  return static_cast<T>(value >> control % kBits<T> << above) >> above;
}

// The result of a bit search: -1 if no bit was found.
template <typename T>
I32 found(int position) {
  return position == kBits<T> ? -1 : position;
}

template <typename T>
I32 first_bit_unlike_sign(T value) {
  return found<T>(std::countl_zero(static_cast<std::make_unsigned_t<T>>(value < 0 ? ~value : value)));
}

template <typename T>
T reversed(T value) {
  T result = 0;
  for (U32 i = 0; i < kBits<T>; ++i) result = result << 1 | (value >> i & 1);
  return result;
}

// A bit for each group of `from` bits that has any set, repeated `to` times.
template <typename T>
T regrouped(T value, U32 from, U32 to) {
  T result = 0;
  for (U32 group = 0; group < kBits<T> / std::max(from, to); ++group) {
    if ((value >> group * from & (bit<T>(from) - 1)) != 0) result |= (bit<T>(to) - 1) << group * to;
  }
  return result;
}

// Beyond the wave's SGPRs, reads see s0 and writes are lost.
template <typename T>
void move_from_relative(Wave& wave, const Instruction& instruction) {
  Operand source = instruction.src[0];
  if (source.kind == OperandKind::kScalar)
    source.code = admits_index(wave, instruction, source, wave.sgpr[kM0]) ? source.code + wave.sgpr[kM0] : 0;
  write(wave, instruction.dst.code, read<T>(wave, source));
}

template <typename T>
void move_to_relative(Wave& wave, const Instruction& instruction) {
  if (!admits_index(wave, instruction, instruction.dst, wave.sgpr[kM0])) return;
  write(wave, instruction.dst.code + wave.sgpr[kM0], read<T>(wave, instruction.src[0]));
}

void add_moves(Table& table) {
  const Rows sop1{table, Encoding::kSop1};
  sop1("s_mov_b32", numbered(3, 0), [](U32 a) { return a; }).with(Affinity::kSum);
  sop1("s_mov_b64", numbered(4, 1), [](U64 a) { return a; }).with(Affinity::kSum);
  sop1("s_cmov_b32", numbered(5, 2), [](U32 a, Scc scc, Old<U32> old) { return scc.set ? a : old.value; });
  sop1("s_cmov_b64", numbered(6, 3), [](U64 a, Scc scc, Old<U64> old) { return scc.set ? a : old.value; });
  constexpr Signature kMove32{.dst = Type::kU32, .src = {Type::kU32}};
  constexpr Signature kMove64{.dst = Type::kU64, .src = {Type::kU64}};
  sop1.add("s_movrels_b32", numbered(46, 42), kMove32, move_from_relative<U32>).with(Trait::kRelativeSource);
  sop1.add("s_movrels_b64", numbered(47, 43), kMove64, move_from_relative<U64>).with(Trait::kRelativeSource);
  sop1.add("s_movreld_b32", numbered(48, 44), kMove32, move_to_relative<U32>).with(Trait::kRelativeDestination);
  sop1.add("s_movreld_b64", numbered(49, 45), kMove64, move_to_relative<U64>).with(Trait::kRelativeDestination);

  const Rows sop2{table, Encoding::kSop2};
  sop2("s_cselect_b32", always(10), [](U32 a, U32 b, Scc scc) { return scc.set ? a : b; }).with(Affinity::kSum);
  sop2("s_cselect_b64", always(11), [](U64 a, U64 b, Scc scc) { return scc.set ? a : b; }).with(Affinity::kSum);
  sop2("s_pack_ll_b32_b16", on_gfx9(50), [](U32 a, U32 b) { return (a & 0xffff) | b << 16; });
  sop2("s_pack_lh_b32_b16", on_gfx9(51), [](U32 a, U32 b) { return (a & 0xffff) | (b & 0xffff0000); });
  sop2("s_pack_hh_b32_b16", on_gfx9(52), [](U32 a, U32 b) { return a >> 16 | (b & 0xffff0000); });

  const Rows sopk{table, Encoding::kSopk};
  sopk("s_movk_i32", always(0), [](Simm16 k) { return k.value; });
  sopk("s_cmovk_i32", numbered(2, 1),
       [](Simm16 k, Scc scc, Old<U32> old) -> U32 { return scc.set ? k.value : old.value; });
}

void add_arithmetic(Table& table) {
  const Rows sop2{table, Encoding::kSop2};
  sop2("s_add_u32", always(0), [](U32 a, U32 b) { return carried(U64{a} + b); }).with(Affinity::kSum);
  sop2("s_sub_u32", always(1), [](U32 a, U32 b) { return carried(U64{a} - b); }).with(Affinity::kSum);
  sop2("s_add_i32", always(2), [](I32 a, I32 b) { return overflowed(I64{a} + b); }).with(Affinity::kSum);
  sop2("s_sub_i32", always(3), [](I32 a, I32 b) { return overflowed(I64{a} - b); }).with(Affinity::kSum);
  sop2("s_addc_u32", always(4), [](U32 a, U32 b, Scc scc) {
    return carried(U64{a} + b + scc.set);
  }).with(Affinity::kSum);
  sop2("s_subb_u32", always(5), [](U32 a, U32 b, Scc scc) {
    return carried(U64{a} - b - scc.set);
  }).with(Affinity::kSum);
  sop2("s_min_i32", always(6), [](I32 a, I32 b) { return chosen(a < b, a, b); }).with(Affinity::kOrder);
  sop2("s_min_u32", always(7), [](U32 a, U32 b) { return chosen(a < b, a, b); }).with(Affinity::kOrder);
  sop2("s_max_i32", always(8), [](I32 a, I32 b) { return chosen(a > b, a, b); }).with(Affinity::kOrder);
  sop2("s_max_u32", always(9), [](U32 a, U32 b) { return chosen(a > b, a, b); }).with(Affinity::kOrder);
  sop2("s_mul_i32", numbered(38, 36), [](U32 a, U32 b) { return a * b; }).with(Affinity::kProduct);
  sop2("s_absdiff_i32", numbered(44, 42), [](U32 a, U32 b) { return tested(magnitude(a - b)); });
  sop2("s_mul_hi_u32", on_gfx9(44), [](U32 a, U32 b) -> U32 { return U64{a} * b >> 32; }).with(Affinity::kProduct);
  sop2("s_mul_hi_i32", on_gfx9(45), [](I32 a, I32 b) -> I32 { return I64{a} * b >> 32; }).with(Affinity::kProduct);
  sop2("s_lshl1_add_u32", on_gfx9(46), [](U32 a, U32 b) { return carried((U64{a} << 1) + b); }).with(Affinity::kSum);
  sop2("s_lshl2_add_u32", on_gfx9(47), [](U32 a, U32 b) { return carried((U64{a} << 2) + b); }).with(Affinity::kSum);
  sop2("s_lshl3_add_u32", on_gfx9(48), [](U32 a, U32 b) { return carried((U64{a} << 3) + b); }).with(Affinity::kSum);
  sop2("s_lshl4_add_u32", on_gfx9(49), [](U32 a, U32 b) { return carried((U64{a} << 4) + b); }).with(Affinity::kSum);

  const Rows sop1{table, Encoding::kSop1};
  sop1("s_sext_i32_i8", numbered(25, 22), [](U32 a) { return bit_field<I32>(a, 8 << 16); });
  sop1("s_sext_i32_i16", numbered(26, 23), [](U32 a) { return bit_field<I32>(a, 16 << 16); });
  sop1("s_abs_i32", numbered(52, 48), [](U32 a) { return tested(magnitude(a)); });

  const Rows sopk{table, Encoding::kSopk};
  sopk("s_addk_i32", numbered(15, 14), [](Simm16 k, Old<U32> old) {
    return overflowed(I64{k.value} + static_cast<I32>(old.value));
  }).with(Affinity::kSum);
  sopk("s_mulk_i32", numbered(16, 15), [](Simm16 k, Old<U32> old) { return old.value * k.value; }).with(Affinity::kSum);
}

// Each of these rows has a 32-bit form, and a 64-bit one with the next number.
template <typename T>
void add_bit_operations(Table& table) {
  using Signed = std::make_signed_t<T>;
  const auto of_this_width = [&table](Encoding encoding) {
    return [rows = Rows{table, encoding}](const char* stem, int before_gfx8, int from_gfx8, auto behaviour) -> Opcode& {
      constexpr int kStep = sizeof(T) / 8;
      return rows(stem + std::to_string(kBits<T>), numbered(before_gfx8 + kStep, from_gfx8 + kStep), behaviour);
    };
  };
  const auto sop2 = of_this_width(Encoding::kSop2);
  sop2("s_and_b", 14, 12, [](T a, T b) { return tested(a & b); }).with(Affinity::kBitwise);
  sop2("s_or_b", 16, 14, [](T a, T b) { return tested(a | b); }).with(Affinity::kBitwise);
  sop2("s_xor_b", 18, 16, [](T a, T b) { return tested(a ^ b); }).with(Affinity::kBitwise);
  sop2("s_andn2_b", 20, 18, [](T a, T b) { return tested(a & ~b); }).with(Affinity::kBitwise);
  sop2("s_orn2_b", 22, 20, [](T a, T b) { return tested(a | ~b); });
  sop2("s_nand_b", 24, 22, [](T a, T b) { return tested(~(a & b)); });
  sop2("s_nor_b", 26, 24, [](T a, T b) { return tested(~(a | b)); });
  sop2("s_xnor_b", 28, 26, [](T a, T b) { return tested(~(a ^ b)); });
  sop2("s_lshl_b", 30, 28, [](T a, U32 n) { return tested(a << n % kBits<T>); }).with(Affinity::kShift);
  sop2("s_lshr_b", 32, 30, [](T a, U32 n) { return tested(a >> n % kBits<T>); }).with(Affinity::kShift);
  sop2("s_ashr_i", 34, 32, [](Signed a, U32 n) { return tested(a >> n % kBits<T>); }).with(Affinity::kShift);
  sop2("s_bfm_b", 36, 34, [](U32 width, U32 offset) { return (bit<T>(width) - 1) << offset % kBits<T>; });

  const auto sop1 = of_this_width(Encoding::kSop1);
  sop1("s_not_b", 7, 4, [](T a) { return tested(~a); }).with(Affinity::kSum);
  sop1("s_wqm_b", 9, 6, [](T a) { return tested(regrouped(a, 4, 4)); });
  sop1("s_brev_b", 11, 8, [](T a) { return reversed(a); });
  sop1("s_bcnt0_i32_b", 13, 10, [](T a) { return tested(std::popcount(~a)); });
  sop1("s_bcnt1_i32_b", 15, 12, [](T a) { return tested(std::popcount(a)); });
  sop1("s_ff0_i32_b", 17, 14, [](T a) { return found<T>(std::countr_one(a)); });
  sop1("s_ff1_i32_b", 19, 16, [](T a) { return found<T>(std::countr_zero(a)); });
  sop1("s_flbit_i32_b", 21, 18, [](T a) { return found<T>(std::countl_zero(a)); });
  sop1("s_bitset0_b", 27, 24, [](U32 n, Old<T> old) { return old.value & ~bit<T>(n); });
  sop1("s_bitset1_b", 29, 26, [](U32 n, Old<T> old) { return old.value | bit<T>(n); });
  sop1("s_quadmask_b", 44, 40, [](T a) { return tested(regrouped(a, 4, 1)); });
}

void add_bit_fields(Table& table) {
  const Rows sop2{table, Encoding::kSop2};
  sop2("s_bfe_u32", numbered(39, 37), [](U32 a, U32 control) { return tested(bit_field(a, control)); });
  sop2("s_bfe_i32", numbered(40, 38), [](I32 a, U32 control) { return tested(bit_field(a, control)); });
  sop2("s_bfe_u64", numbered(41, 39), [](U64 a, U32 control) { return tested(bit_field(a, control)); });
  sop2("s_bfe_i64", numbered(42, 40), [](I64 a, U32 control) { return tested(bit_field(a, control)); });

  const Rows sop1{table, Encoding::kSop1};
  sop1("s_flbit_i32", numbered(23, 20), [](I32 a) { return first_bit_unlike_sign(a); });
  sop1("s_flbit_i32_i64", numbered(24, 21), [](I64 a) { return first_bit_unlike_sign(a); });
  sop1("s_bitreplicate_b64_b32", on_gfx9(55), [](U32 a) { return regrouped<U64>(a, 1, 2); });
}

template <typename Holds>
void add_comparison(Table& table, const std::string& relation, int index) {
  const Rows sopc{table, Encoding::kSopc};
  sopc("s_cmp_" + relation + "_i32", always(index), [](I32 a, I32 b) { return Holds{}(a, b); }).with(Affinity::kOrder);
  sopc("s_cmp_" + relation + "_u32", always(6 + index), [](U32 a, U32 b) {
    return Holds{}(a, b);
  }).with(Affinity::kOrder);
  const Rows sopk{table, Encoding::kSopk};
  sopk("s_cmpk_" + relation + "_i32", numbered(3 + index, 2 + index), [](I32 a, Simm16 k) {
    return Holds{}(a, k.value);
  }).with(Affinity::kOrder);
  sopk("s_cmpk_" + relation + "_u32", numbered(9 + index, 8 + index), [](U32 a, Simm16 k) {
    return Holds{}(a, k.value & 0xffffU);
  }).with(Affinity::kOrder);
}

void add_comparisons(Table& table) {
  add_comparison<std::equal_to<>>(table, "eq", 0);
  add_comparison<std::not_equal_to<>>(table, "lg", 1);
  add_comparison<std::greater<>>(table, "gt", 2);
  add_comparison<std::greater_equal<>>(table, "ge", 3);
  add_comparison<std::less<>>(table, "lt", 4);
  add_comparison<std::less_equal<>>(table, "le", 5);
  const Rows sopc{table, Encoding::kSopc};
  sopc("s_bitcmp0_b32", always(12), [](U32 a, U32 n) { return (a & bit<U32>(n)) == 0; });
  sopc("s_bitcmp1_b32", always(13), [](U32 a, U32 n) { return (a & bit<U32>(n)) != 0; });
  sopc("s_bitcmp0_b64", always(14), [](U64 a, U32 n) { return (a & bit<U64>(n)) == 0; });
  sopc("s_bitcmp1_b64", always(15), [](U64 a, U32 n) { return (a & bit<U64>(n)) != 0; });
  sopc("s_cmp_eq_u64", from_gfx8(18), [](U64 a, U64 b) { return a == b; }).with(Affinity::kOrder);
  sopc("s_cmp_lg_u64", from_gfx8(19), [](U64 a, U64 b) { return a != b; }).with(Affinity::kOrder);
}

// The destination receives either the old EXEC or the new one.
template <bool kSavesOld, typename Combine>
void update_exec(Wave& wave, const Instruction& instruction) {
  const LaneMask before = wave.exec();
  const LaneMask after = Combine{}(read<U64>(wave, instruction.src[0]), before);
  wave.set_pair(instruction.dst.code, kSavesOld ? before : after);
  wave.set_pair(kExec, after);
  wave.scc = after != 0;
}

template <bool kSavesOld = true, typename Combine>
Opcode& add_exec_update(Table& table, const char* mnemonic, Numbers numbers, Combine /*combine*/) {
  return Rows{table, Encoding::kSop1, Cost::kScalarSlow}
      .add(mnemonic, numbers, {.dst = Type::kU64, .src = {Type::kU64}}, update_exec<kSavesOld, Combine>)
      .with(Trait::kWritesExec | Trait::kWritesScc);
}

void add_exec_updates(Table& table) {
  add_exec_update(table, "s_and_saveexec_b64", numbered(36, 32), [](U64 a, U64 exec) { return a & exec; });
  add_exec_update(table, "s_or_saveexec_b64", numbered(37, 33), [](U64 a, U64 exec) { return a | exec; });
  add_exec_update(table, "s_xor_saveexec_b64", numbered(38, 34), [](U64 a, U64 exec) { return a ^ exec; });
  add_exec_update(table, "s_andn2_saveexec_b64", numbered(39, 35), [](U64 a, U64 exec) { return a & ~exec; });
  add_exec_update(table, "s_orn2_saveexec_b64", numbered(40, 36), [](U64 a, U64 exec) { return a | ~exec; });
  add_exec_update(table, "s_nand_saveexec_b64", numbered(41, 37), [](U64 a, U64 exec) { return ~(a & exec); });
  add_exec_update(table, "s_nor_saveexec_b64", numbered(42, 38), [](U64 a, U64 exec) { return ~(a | exec); });
  add_exec_update(table, "s_xnor_saveexec_b64", numbered(43, 39), [](U64 a, U64 exec) { return ~(a ^ exec); });
  add_exec_update(table, "s_andn1_saveexec_b64", on_gfx9(51), [](U64 a, U64 exec) { return ~a & exec; });
  add_exec_update(table, "s_orn1_saveexec_b64", on_gfx9(52), [](U64 a, U64 exec) { return ~a | exec; });
  add_exec_update<false>(table, "s_andn1_wrexec_b64", on_gfx9(53), [](U64 a, U64 exec) { return ~a & exec; });
  add_exec_update<false>(table, "s_andn2_wrexec_b64", on_gfx9(54), [](U64 a, U64 exec) { return a & ~exec; });
}

}  // namespace
}  // namespace gcnsim::isa::scalar

void gcnsim::isa::add_scalar_alu_rows(Table& table) {
  scalar::add_moves(table);
  scalar::add_arithmetic(table);
  scalar::add_bit_operations<U32>(table);
  scalar::add_bit_operations<U64>(table);
  scalar::add_bit_fields(table);
  scalar::add_comparisons(table);
  scalar::add_exec_updates(table);
}
