// Expected values were worked out from the pseudocode and examples of AMD's Vega ISA manual.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cctype>
#include <map>
#include <optional>
#include <set>

#include "isa/error.h"
#include "isa/table/table.h"
#include "tests/support/assembler.h"
#include "tests/support/wave_bench.h"

namespace gcnsim::isa {
namespace {

// Runs with a in s[10:11], b in s[12:13] and kOldResult in s[20:21]. Rows must leave `result` in s[20:21].
struct ScalarCase {
  std::string code;  // the first line is the instruction under test, unless it is marked with a "*"
  std::uint64_t a = 0;
  std::uint64_t b = 0;
  std::uint64_t result = kOldResult;
  std::optional<bool> scc;  // empty if it must keep its value
  std::optional<bool> scc_before;
  std::string fault;

  static constexpr std::uint64_t kOldResult = 0x0000'0000'4000'0002;
};

constexpr std::uint64_t kKept = ScalarCase::kOldResult;
constexpr std::uint64_t kTop = std::uint64_t{1} << 63;
constexpr std::uint64_t kOnes = ~std::uint64_t{0};

// D, A and B stand for the three registers, and DD, AA and BB for their pairs.
std::string with_registers(const std::string& code) {
  static const std::map<std::string, std::string> kNames{{"D", "s20"},       {"A", "s10"},       {"B", "s12"},
                                                         {"DD", "s[20:21]"}, {"AA", "s[10:11]"}, {"BB", "s[12:13]"}};
  std::string text;
  std::string word;
  for (const char letter : code + '\n') {
    if (std::isalnum(letter) != 0 || letter == '_') {
      word += letter;
      continue;
    }
    text += (kNames.contains(word) ? kNames.at(word) : word) + (letter == '*' ? ' ' : letter);
    word.clear();
  }
  return text;
}

std::string mnemonic_under_test(const ScalarCase& test) {
  const std::size_t start = test.code.find('*') + 1;  // 0 if there is no mark
  return test.code.substr(start, test.code.find_first_of(" \n", start) - start);
}

std::vector<ScalarCase> scalar_arithmetic_cases() {
  return {
      {"s_add_u32 D, A, B", 0xffffffff, 3, 2, true},
      {"s_add_u32 D, A, B", 0x7fffffff, 1, 0x80000000, false},
      {"s_sub_u32 D, A, B", 2, 3, 0xffffffff, true},
      {"s_sub_u32 D, A, B", 3, 3, 0, false},
      {"s_add_i32 D, A, B", 0x7fffffff, 1, 0x80000000, true},
      {"s_add_i32 D, A, B", 0xffffffff, 3, 2, false},
      {"s_sub_i32 D, A, B", 0x80000000, 1, 0x7fffffff, true},
      {"s_sub_i32 D, A, B", 2, 3, 0xffffffff, false},
      {"s_addc_u32 D, A, B", 0xfffffffe, 1, 0, true, true},
      {"s_addc_u32 D, A, B", 0xfffffffe, 1, 0xffffffff, false, false},
      {"s_subb_u32 D, A, B", 0xffffffff, 0xffffffff, 0xffffffff, true, true},
      {"s_subb_u32 D, A, B", 5, 5, 0, false, false},
      {"s_min_i32 D, A, B", 0xffffffff, 1, 0xffffffff, true},
      {"s_min_i32 D, A, B", 7, 7, 7, false},
      {"s_min_u32 D, A, B", 0xffffffff, 1, 1, false},
      {"s_max_i32 D, A, B", 0xffffffff, 1, 1, false},
      {"s_max_u32 D, A, B", 0xffffffff, 1, 0xffffffff, true},
      {"s_mul_i32 D, A, B", 0xfffffffd, 5, 0xfffffff1},
      {"s_mul_hi_u32 D, A, B", 0xffffffff, 5, 4},
      {"s_mul_hi_i32 D, A, B", 0xffffffff, 5, 0xffffffff},
      {"s_absdiff_i32 D, A, B", 2, 5, 3, true},
      {"s_absdiff_i32 D, A, B", 0x80000000, 1, 0x7fffffff, true},
      {"s_absdiff_i32 D, A, B", 0x80000000, 0, 0x80000000, true},
      {"s_abs_i32 D, A", 0xffffffff, 0, 1, true},
      {"s_abs_i32 D, A", 0, 0, 0, false},
      {"s_lshl1_add_u32 D, A, B", 3, 1, 7, false},
      {"s_lshl2_add_u32 D, A, B", 0x40000001, 1, 5, true},
      {"s_lshl3_add_u32 D, A, B", 1, 0xfffffff9, 1, true},
      {"s_lshl4_add_u32 D, A, B", 3, 1, 49, false},
      {"s_addk_i32 D, -3", 0, 0, 0x3fffffff, false},
      {"s_mov_b32 D, A\n*s_addk_i32 D, 1", 0x7fffffff, 0, 0x80000000, true},
      {"s_mulk_i32 D, -2", 0, 0, 0x7ffffffc},
      {"s_sext_i32_i8 D, A", 0x1280, 0, 0xffffff80},
      {"s_sext_i32_i16 D, A", 0x128000, 0, 0xffff8000},
  };
}

std::vector<ScalarCase> scalar_move_cases() {
  return {
      {"s_mov_b32 D, A", kTop + 5, 0, 5},
      {"s_mov_b32 D, -4.0", 0, 0, 0xc0800000},
      {"s_mov_b32 D, src_scc", 0, 0, 1, true, true},
      {"s_mov_b64 vcc, AA\n*s_mov_b32 D, src_vccz", kTop, 0, 0},
      {"s_mov_b64 exec, 0\n*s_mov_b32 D, src_execz", 0, 0, 1},
      {"s_mov_b64 DD, AA", kTop + 5, 0, kTop + 5},
      {"s_mov_b64 DD, -16", 0, 0, kOnes - 15},
      {"s_mov_b64 DD, 1.0", 0, 0, 0x3ff0000000000000},
      {"s_mov_b64 DD, 0x80000000", 0, 0, 0x80000000},
      {"s_movk_i32 D, 0x8001", 0, 0, 0xffff8001},
      {"s_cmov_b32 D, A", 5, 0, 5, true, true},
      {"s_cmov_b32 D, A", 5, 0, kKept, false, false},
      {"s_cmov_b64 DD, AA", kTop, 0, kTop, true, true},
      {"s_cmov_b64 DD, AA", kTop, 0, kKept, false, false},
      {"s_cmovk_i32 D, -2", 0, 0, 0xfffffffe, true, true},
      {"s_cmovk_i32 D, -2", 0, 0, kKept, false, false},
      {"s_cselect_b32 D, A, B", 1, 2, 1, true, true},
      {"s_cselect_b32 D, A, B", 1, 2, 2, false, false},
      {"s_cselect_b64 DD, AA, BB", kTop, 2, kTop, true, true},
      {"s_cselect_b64 DD, AA, BB", 1, kOnes, kOnes, false, false},
      {"s_pack_ll_b32_b16 D, A, B", 0x11112222, 0x33334444, 0x44442222},
      {"s_pack_lh_b32_b16 D, A, B", 0x11112222, 0x33334444, 0x33332222},
      {"s_pack_hh_b32_b16 D, A, B", 0x11112222, 0x33334444, 0x33331111},
      {"s_mov_b32 m0, 2\n*s_movrels_b32 D, A", 1, 7, 7},
      {"s_mov_b32 m0, 2\n*s_movrels_b64 DD, AA", 1, kTop, kTop},
      {"s_mov_b32 s0, 9\n s_mov_b32 m0, -1\n*s_movrels_b32 D, A\n s_branch 0", 1, 7, 9},
      {"s_mov_b32 m0, 8\n*s_movreld_b32 B, A", 3, 0, 3},
      {"s_mov_b32 m0, 8\n*s_movreld_b64 BB, AA", kTop, 0, kTop},
      {"s_movk_i32 m0, 114\n*s_movreld_b64 BB, 0\n s_branch 0\n s_mov_b64 DD, exec", 0, 0, kOnes},
  };
}

std::vector<ScalarCase> scalar_bit_cases() {
  std::vector<ScalarCase> cases{
      {"s_and_b32 D, A, B", 1, 2, 0, false},
      {"s_not_b32 D, A", 0xffffffff, 0, 0, false},
      {"s_not_b64 DD, AA", 0xffffffff, 0, 0xffffffff00000000, true},
      {"s_lshl_b32 D, A, B", 0x80000003, 33, 6, true},
      {"s_lshl_b64 DD, AA, B", 3, 127, kTop, true},
      {"s_lshr_b32 D, A, B", 0x80000000, 63, 1, true},
      {"s_lshr_b64 DD, AA, B", kTop, 33, 0x40000000, true},
      {"s_lshr_b64 DD, AA, B", 1, 1, 0, false},
      {"s_ashr_i32 D, A, B", 0x80000000, 36, 0xf8000000, true},
      {"s_ashr_i64 DD, AA, B", kTop, 35, 0xfffffffff0000000, true},
      {"s_ashr_i64 DD, 0x80000000, 4", 0, 0, 0xfffffffff8000000, true},
      {"s_bfm_b32 D, A, B", 36, 8, 0xf00},
      {"s_bfm_b64 DD, A, B", 36, 8, 0xfffffffff00},
      {"s_bfe_u32 D, A, B", 0xabcd1234, 0x00080014, 0xbc, true},
      {"s_bfe_u32 D, A, B", 0xabcd1234, 0x00000004, 0, false},
      {"s_bfe_u32 D, A, B", 0xabcd1234, 0x00400004, 0x0abcd123, true},
      {"s_bfe_i32 D, A, B", 0xabcd1234, 0x00080014, 0xffffffbc, true},
      {"s_bfe_i32 D, A, B", 0xabcd1234, 0x0008001c, 0xfffffffa, true},
      {"s_bfe_u64 DD, AA, B", 0xabcd123400000000, 0x00280018, 0xabcd123400, true},
      {"s_bfe_i64 DD, AA, B", 0x80000000, 0x00200000, 0xffffffff80000000, true},
      {"s_wqm_b32 D, A", 0x80000120, 0, 0xf0000ff0, true},
      {"s_wqm_b64 DD, AA", kTop + 1, 0, 0xf00000000000000f, true},
      {"s_quadmask_b32 D, A", 0x80000120, 0, 0x86, true},
      {"s_quadmask_b64 DD, AA", kTop + 1, 0, 0x8001, true},
      {"s_bitreplicate_b64_b32 DD, A", 0x80000005, 0, 0xc000000000000033},
      {"s_brev_b32 D, A", 0x0000000d, 0, 0xb0000000},
      {"s_brev_b64 DD, AA", 0x0000000d, 0, 0xb000000000000000},
      {"s_bcnt0_i32_b32 D, A", 0xcccccccd, 0, 15, true},
      {"s_bcnt0_i32_b64 D, AA", kOnes, 0, 0, false},
      {"s_bcnt1_i32_b32 D, A", 0xcccccccd, 0, 17, true},
      {"s_bcnt1_i32_b64 D, AA", kOnes, 0, 64, true},
      {"s_ff0_i32_b32 D, A", 0xfffeffff, 0, 16},
      {"s_ff0_i32_b32 D, A", 0xffffffff, 0, 0xffffffff},
      {"s_ff0_i32_b64 D, AA", 0xffffffff, 0, 32},
      {"s_ff1_i32_b32 D, A", 0, 0, 0xffffffff},
      {"s_ff1_i32_b32 D, A", 0x00010000, 0, 16},
      {"s_ff1_i32_b64 D, AA", kTop, 0, 63},
      {"s_flbit_i32_b32 D, A", 0x0000cccc, 0, 16},
      {"s_flbit_i32_b32 D, A", 0, 0, 0xffffffff},
      {"s_flbit_i32_b64 D, AA", 0x0000cccc, 0, 48},
      {"s_flbit_i32 D, A", 0xffff3333, 0, 16},
      {"s_flbit_i32 D, A", 0x7fffffff, 0, 1},
      {"s_flbit_i32 D, A", 0xffffffff, 0, 0xffffffff},
      {"s_flbit_i32_i64 D, AA", kOnes - 1, 0, 63},
      {"s_bitset0_b32 D, A", 33, 0, 0x40000000},
      {"s_bitset0_b64 DD, A", 94, 0, 2},
      {"s_bitset1_b32 D, A", 32, 0, 0x40000003},
      {"s_bitset1_b64 DD, A", 63, 0, kTop + kKept},
      {"s_bitcmp0_b32 A, B", 2, 33, kKept, false},
      {"s_bitcmp1_b32 A, B", 2, 33, kKept, true},
      {"s_bitcmp0_b64 AA, B", 2, 33, kKept, true},
      {"s_bitcmp1_b64 AA, B", kTop, 63, kKept, true},
  };
  // With every nibble of a at 1100 and of b or EXEC at 1010, each nibble of the result is the truth table.
  constexpr std::uint64_t kNibbles = 0x1111111111111111;
  constexpr std::uint64_t kA = kNibbles * 0b1100;
  constexpr std::uint64_t kB = kNibbles * 0b1010;
  const auto exec_update = [&](const std::string& mnemonic, std::uint64_t exec, std::uint64_t saved) {
    const std::string code = fmt::format("s_mov_b64 exec, BB\n*{} DD, AA", mnemonic);
    cases.push_back({code, kA, kB, saved, true});
    cases.push_back({code + "\n s_mov_b64 DD, exec", kA, kB, exec, true});
  };
  const std::map<std::string, std::uint64_t> truth_tables{{"and", 0b1000},   {"or", 0b1110},   {"xor", 0b0110},
                                                          {"andn2", 0b0100}, {"orn2", 0b1101}, {"nand", 0b0111},
                                                          {"nor", 0b0001},   {"xnor", 0b1001}};
  for (const auto& [name, truth] : truth_tables) {
    cases.push_back({fmt::format("s_{}_b32 D, A, B", name), kA, kB, kNibbles * truth >> 32, true});
    cases.push_back({fmt::format("s_{}_b64 DD, AA, BB", name), kA, kB, kNibbles * truth, true});
    exec_update(fmt::format("s_{}_saveexec_b64", name), kNibbles * truth, kB);
  }
  exec_update("s_andn1_saveexec_b64", kNibbles * 0b0010, kB);
  exec_update("s_orn1_saveexec_b64", kNibbles * 0b1011, kB);
  exec_update("s_andn1_wrexec_b64", kNibbles * 0b0010, kNibbles * 0b0010);
  exec_update("s_andn2_wrexec_b64", kNibbles * 0b0100, kNibbles * 0b0100);
  cases.push_back({"s_and_saveexec_b64 DD, 0", 0, 0, kOnes, false});
  return cases;
}

std::vector<ScalarCase> scalar_compare_cases() {
  std::vector<ScalarCase> cases{
      {"s_cmp_eq_u64 AA, BB", kTop, 0, kKept, false},
      {"s_cmp_eq_u64 AA, BB", kTop, kTop, kKept, true},
      {"s_cmp_lg_u64 AA, BB", kTop, 0, kKept, true},
      {"s_cmp_lg_u64 AA, BB", kTop, kTop, kKept, false},
  };
  // The orders in which each holds.
  const std::map<std::string, std::string> relations{{"eq", "="},  {"lg", "<>"}, {"gt", ">"},
                                                     {"ge", ">="}, {"lt", "<"},  {"le", "<="}};
  struct Order {
    const char* type;
    std::uint32_t a;
    std::uint32_t b;  // what the immediate 0xfffe means to this type
    char sign;
  };
  for (const auto& [name, holds] : relations) {
    for (const auto [type, a, b, sign] :
         {Order{"i32", 0xfffffffd, 0xfffffffe, '<'}, Order{"i32", 0xfffffffe, 0xfffffffe, '='},
          Order{"i32", 1, 0xfffffffe, '>'}, Order{"u32", 1, 0xfffe, '<'}, Order{"u32", 0xfffe, 0xfffe, '='},
          Order{"u32", 0xfffffffd, 0xfffe, '>'}}) {
      const bool expected = holds.find(sign) != std::string::npos;
      cases.push_back({fmt::format("s_cmp_{}_{} A, B", name, type), a, b, kKept, expected});
      cases.push_back({fmt::format("s_cmpk_{}_{} A, 0xfffe", name, type), a, b, kKept, expected});
    }
  }
  return cases;
}

// A branch that is taken skips this.
const std::string kMarkUntaken = " 1f\n s_mov_b32 D, 0\n 1:";

std::vector<ScalarCase> scalar_branch_cases() {
  // Leaves the address of the label 1 in BB and SCC clear.
  const std::string address = "s_getpc_b64 BB\n 0: s_add_u32 B, B, 1f-0b\n";
  // The lanes of each side, in the order they run, are appended to D a byte at a time.
  const std::string record = "s_lshl_b32 D, D, 8\n s_or_b32 D, D, exec_lo\n";
  const std::string fork_start = address + "s_mov_b32 D, 0\n s_mov_b64 exec, 15\n";
  const std::string fork_sides = record + "s_bitset1_b32 D, 7\n s_branch 2f\n 1:" + record + "2: s_cbranch_join s30";
  return {
      {"s_branch" + kMarkUntaken},
      {"s_cbranch_scc0" + kMarkUntaken, 0, 0, kKept, false, false},
      {"s_cbranch_scc0" + kMarkUntaken, 0, 0, 0, true, true},
      {"s_cbranch_scc1" + kMarkUntaken, 0, 0, 0, false, false},
      {"s_cbranch_scc1" + kMarkUntaken, 0, 0, kKept, true, true},
      {"s_mov_b64 vcc, AA\n*s_cbranch_vccz" + kMarkUntaken, 0, 0, kKept},
      {"s_mov_b64 vcc, AA\n*s_cbranch_vccz" + kMarkUntaken, kTop, 0, 0},
      {"s_mov_b64 vcc, AA\n*s_cbranch_vccnz" + kMarkUntaken, 0, 0, 0},
      {"s_mov_b64 vcc, AA\n*s_cbranch_vccnz" + kMarkUntaken, kTop, 0, kKept},
      {"s_mov_b64 exec, AA\n*s_cbranch_execz" + kMarkUntaken, 0, 0, kKept},
      {"s_mov_b64 exec, AA\n*s_cbranch_execz" + kMarkUntaken, kTop, 0, 0},
      {"s_mov_b64 exec, AA\n*s_cbranch_execnz" + kMarkUntaken, 0, 0, 0},
      {"s_mov_b64 exec, AA\n*s_cbranch_execnz" + kMarkUntaken, kTop, 0, kKept},
      {"s_cbranch_cdbgsys" + kMarkUntaken, 0, 0, 0},
      {"s_cbranch_cdbguser" + kMarkUntaken, 0, 0, 0},
      {"s_cbranch_cdbgsys_or_user" + kMarkUntaken, 0, 0, 0},
      {"s_cbranch_cdbgsys_and_user" + kMarkUntaken, 0, 0, 0},
      {"s_getpc_b64 DD\n 0: s_sub_u32 D, D, 0b-start", 0, 0, test::WaveBench::kCodeBase, false},
      {address + "*s_setpc_b64 BB\n s_mov_b32 D, 0\n 1:", 0, 0, kKept, false},
      {.code = "s_setpc_b64 AA", .a = 0x1234, .fault = "its target, 0x1234, is"},
      {address + "*s_swappc_b64 BB, BB\n s_mulk_i32 D, 3\n s_endpgm\n 1: s_mov_b32 D, 7\n s_setpc_b64 BB", 0, 0, 21,
       false},
      {"s_call_b64 BB, 1f\n s_mulk_i32 D, 3\n s_endpgm\n 1: s_mov_b32 D, 7\n s_setpc_b64 BB", 0, 0, 21},
      {fork_start + "*s_cbranch_i_fork AA, 1f\n" + fork_sides, 0b0001, 0, 0x018e, true},
      {fork_start + "*s_cbranch_i_fork AA, 1f\n" + fork_sides, 0b1111, 0, 0x0f, true},
      {fork_start + "*s_cbranch_g_fork AA, BB\n" + fork_sides, 0b0111, 0, 0x8807, true},
      {fork_start + "*s_cbranch_g_fork AA, BB\n" + fork_sides, 0, 0, 0x8f, true},
      {"s_cbranch_join s30\n s_mov_b64 DD, exec", 0, 0, kOnes},
  };
}

std::vector<ScalarCase> scalar_state_cases() {
  const std::string read_mode = "\n s_getreg_b32 D, hwreg(HW_REG_MODE)";
  const std::string read_m0 = "\n s_mov_b32 D, m0";
  std::vector<ScalarCase> cases{
      {"s_getreg_b32 D, hwreg(HW_REG_MODE, 6, 3)", 0, 0, 7},
      {"s_getreg_b32 D, hwreg(HW_REG_STATUS, 0, 11)", 0, 0, 0x401, true, true},
      {"s_getreg_b32 D, hwreg(HW_REG_HW_ID)", 0, 0, 0x4527},
      {"s_getreg_b32 D, hwreg(HW_REG_GPR_ALLOC, 8, 6)", 0, 0, 63},
      {"s_getreg_b32 D, hwreg(HW_REG_LDS_ALLOC, 12, 9)", 0, 0, 256},
      {"s_getreg_b32 D, hwreg(HW_REG_IB_STS)", 0, 0, 0},
      {.code = "s_getreg_b32 D, hwreg(40)", .fault = "hardware register 40"},
      {"s_setreg_b32 hwreg(HW_REG_MODE, 2, 4), A" + read_mode, 0xf5, 0, 0x3d4},
      {"s_setreg_b32 hwreg(HW_REG_TRAPSTS, 1, 2), A\n s_getreg_b32 D, hwreg(HW_REG_TRAPSTS)", 0xff, 0, 6},
      {"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0" + read_mode, 0, 0, 0x3c0},
      {"s_setvskip A, B" + read_mode, 2, 33, 0x100003f0},
      {"s_setvskip A, B" + read_mode, 2, 0, 0x3f0},
      {"s_set_gpr_idx_on A, gpr_idx(SRC0,DST)" + read_mode, 0, 0, 0x080003f0},
      {"s_mov_b32 m0, -1\n*s_set_gpr_idx_on A, gpr_idx(SRC0,DST)" + read_m0, 0x1234, 0, 0xffff9f34},
      {"s_set_gpr_idx_on A, gpr_idx(DST)\n*s_set_gpr_idx_off" + read_mode, 0, 0, 0x3f0},
      {"s_mov_b32 m0, -1\n*s_set_gpr_idx_mode gpr_idx(SRC1)" + read_m0, 0, 0, 0xffff2fff},
      {"s_mov_b32 m0, -1\n*s_set_gpr_idx_idx A" + read_m0, 0x1234, 0, 0xffffff34},
      {.code = "s_trap 2", .fault = "trapped"},
      {.code = "s_sethalt 1", .fault = "halted"},
      {.code = "s_sendmsghalt 1", .fault = "halted"},
      {.code = "s_setkill 1", .fault = "killed"},
      {.code = "s_rfe_b64 AA", .fault = "trap handler"},
      {.code = "s_rfe_restore_b64 AA, B", .fault = "trap handler"},
  };
  for (const char* passes :
       {"s_trap 3", "s_sethalt 0", "s_setkill 0", "s_nop 7", "s_wakeup", "s_barrier", "s_waitcnt 0", "s_sleep 1",
        "s_setprio 1", "s_sendmsg 1", "s_icache_inv", "s_incperflevel 1", "s_decperflevel 1", "s_ttracedata"}) {
    cases.push_back({std::string(passes) + "\n s_mov_b32 D, 1", 0, 0, 1});
  }
  for (const char* ends : {"s_endpgm", "s_endpgm_saved", "s_endpgm_ordered_ps_done"}) {
    cases.push_back({std::string(ends) + "\n s_mov_b32 D, 1"});
  }
  return cases;
}

void check_scalar_case(test::WaveBench& bench, std::size_t first, const ScalarCase& test, bool scc) {
  SCOPED_TRACE(fmt::format("{}\nwith a={:#x} b={:#x} scc={}", test.code, test.a, test.b, scc));
  Wave& wave = bench.wave;
  wave.sgpr = {};
  wave.set_pair(10, test.a);
  wave.set_pair(12, test.b);
  wave.set_pair(20, kKept);
  wave.scc = scc;
  wave.placement = {.cu = 5, .engine = 2, .simd = 2, .slot = 7};
  bench.set_exec(kAllLanes);
  bench.set_mode(test::WaveBench::kDefaultMode);
  if (!test.fault.empty()) {
    EXPECT_THAT([&] { bench.run(first); }, testing::ThrowsMessage<Fault>(testing::HasSubstr(test.fault)));
    return;
  }
  bench.run(first);
  EXPECT_EQ(wave.pair(20), test.result);
  EXPECT_EQ(wave.scc, test.scc.value_or(scc));
}

TEST(ScalarRows, EveryRowGivesTheManualsResultOnEveryGeneration) {
  constexpr int kCaseBytes = 64;
  for (const char* name : {"gfx600", "gfx701", "gfx803", "gfx900"}) {
    SCOPED_TRACE(name);
    const Target& target = test::target_named(name);
    std::set<std::string> rows;
    for (const Opcode& row : opcode_table().rows()) {
      const Spelling& spelling = row.on(target.generation);
      if (row.exists_on(target) && spelling.encoding < Encoding::kSmem) rows.insert(spelling.mnemonic);
    }
    std::set<std::string> untested = rows;
    std::vector<ScalarCase> cases;
    std::string source = "start:\n";
    for (const auto family : {scalar_arithmetic_cases, scalar_move_cases, scalar_bit_cases, scalar_compare_cases,
                              scalar_branch_cases, scalar_state_cases}) {
      for (const ScalarCase& test : family()) {
        if (!rows.contains(mnemonic_under_test(test))) continue;
        untested.erase(mnemonic_under_test(test));
        source += fmt::format(".org {}\n{}s_endpgm\n", cases.size() * kCaseBytes, with_registers(test.code));
        cases.push_back(test);
      }
    }
    EXPECT_THAT(untested, testing::IsEmpty());

    test::WaveBench bench(name, source);
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const std::size_t first = bench.program.at(i * kCaseBytes) - bench.program.instructions().data();
      for (const bool scc : {false, true}) {
        if (cases[i].scc_before.value_or(scc) == scc) check_scalar_case(bench, first, cases[i], scc);
      }
    }
  }
}

TEST(ScalarOperands, Gfx9NamesTheApertures) {
  test::WaveBench bench("gfx900", R"(
    s_mov_b64 s[0:1], src_shared_base
    s_mov_b64 s[2:3], src_private_base
    s_mov_b64 s[4:5], src_shared_limit
    s_getreg_b32 s6, hwreg(HW_REG_SH_MEM_BASES, 16, 16)
    s_getreg_b32 s7, hwreg(HW_REG_SH_MEM_BASES, 0, 16))");
  bench.run();
  EXPECT_EQ(bench.wave.pair(0), kSharedAperture);
  EXPECT_EQ(bench.wave.pair(2), kPrivateAperture);
  EXPECT_EQ(bench.wave.pair(4), kSharedAperture + 0xffffffff);
  // Compilers shift these fields up to make the apertures' high dwords.
  EXPECT_EQ(bench.s(6) << 16, bench.s(1));
  EXPECT_EQ(bench.s(7) << 16, bench.s(3));
}

TEST(ScalarOperands, LdsDirectBroadcastsTheElementThatM0Describes) {
  test::WaveBench bench("gfx803", "v_mov_b32 v0, src_lds_direct");
  const std::uint32_t stored = 0x1234f680;
  std::memcpy(&bench.lds[8], &stored, sizeof stored);
  for (const auto& [type, expected] :
       std::map<int, std::uint32_t>{{0, 0x80}, {1, 0xf680}, {2, stored}, {4, 0xffffff80}, {5, 0xfffff680}}) {
    bench.s(kM0) = type << 16 | 8;
    bench.run();
    EXPECT_EQ(bench.v(0)[63], expected) << type;
  }
}

}  // namespace
}  // namespace gcnsim::isa
