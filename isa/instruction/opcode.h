#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "isa/host/path.h"
#include "isa/instruction/matrix.h"
#include "isa/target.h"

namespace gcnsim::isa {

struct Instruction;
struct Wave;

// A row in kVop1, kVop2 or kVopc also has the VOP3, SDWA and DPP forms that its operands allow.
enum class Encoding : std::uint8_t {
  kSop1,
  kSop2,
  kSopk,
  kSopc,
  kSopp,
  kSmem,  // SMRD before gfx8
  kVop1,
  kVop2,
  kVopc,
  kVop3,
  kVop3p,
  kDs,
  kMubuf,
  kMtbuf,
  kFlat,
  kGlobal,
  kScratch,
  kVintrp,
  kMimg,
  kExport,
};

constexpr bool is_vector_alu(Encoding encoding) { return encoding >= Encoding::kVop1 && encoding <= Encoding::kVop3p; }

// An operand's type fixes its width, the meaning of its constants, and the modifiers it takes.
enum class Type : std::uint8_t {
  kNone,
  kU16,
  kI16,
  kF16,
  kU32,
  kI32,
  kF32,
  kU64,
  kI64,
  kF64,
  kPackedU16,
  kPackedI16,
  kPackedF16,
  kPackedF32,  // in a pair of registers
  kB96,
  kB128,
  kB256,
  kB512,
  kB1024,
  kMask,  // one bit per lane, in an SGPR pair; VCC in the 32-bit encodings
};

constexpr int dwords(Type type) {
  using enum Type;
  switch (type) {
    case kNone:
      return 0;
    case kU64:
    case kI64:
    case kF64:
    case kPackedF32:
    case kMask:
      return 2;
    case kB96:
      return 3;
    case kB128:
      return 4;
    case kB256:
      return 8;
    case kB512:
      return 16;
    case kB1024:
      return 32;
    default:
      return 1;
  }
}

// An opcode's cost class, which is all that timing needs to know of it. The device says what each class costs.
enum class Cost : std::uint8_t {
  // Vector ALU
  kFullRate,
  kFma32,
  kTranscendental,
  kMultiply32,  // 32-bit integer multiplies
  kConvert32,
  kQuarterRate,  // f32 division helpers, quad SAD
  kAdd64,        // f64 add, min, max, ldexp, rounding, div_scale, div_fixup; 64-bit compares
  kMultiply64,   // f64 mul, fma, div_fmas, rcp, rsq, sqrt
  kConvert64,
  kShift64,
  kPacked32,  // two 32-bit results for each lane: v_pk_fma_f32, v_pk_mov_b32, v_mov_b64
  kAgprMove,  // v_accvgpr_*
  kMatrix,    // issued as a vector instruction, to the matrix unit: see Opcode::matrix
  kSwap,
  // Scalar ALU
  kScalar,
  kScalarSlow,  // s_*_saveexec, s_setreg
  kBranch,      // anything that may change the program counter
  // Scalar memory
  kScalarLoad,
  kScalarStore,
  kScalarAtomic,
  kScalarCache,  // invalidation and write-back
  kClock,        // s_memtime, s_memrealtime
  // Vector memory
  kVectorLoad,
  kVectorStore,
  kVectorAtomic,
  kVectorCache,  // L1 invalidation, or with Trait::kL2Only an operation on the L2
  // LDS and GDS
  kLdsRead,
  kLdsWrite,
  kLdsAtomic,
  kLdsCrossbar,  // swizzles and permutes, which touch no bank
  // Retired in the wave's instruction buffer. They change no register: the simulator acts on them.
  kNop,   // s_nop, for `immediate` + 1 slots
  kHint,  // one slot, and no effect on a compute kernel
  kWait,
  kSleep,
  kPriority,
  kBarrier,
  kGlobalSync,  // ds_gws_init, ds_gws_barrier
  kEnd,
  // Images, exports, interpolation and words that do not decode: the handler throws a Fault.
  kRefused,
};

// Whether an instruction touches only its wave's registers, and falls through to the next.
constexpr bool is_alu(Cost cost) { return cost < Cost::kBranch; }
// Whether it raises vmcnt or lgkmcnt, and fills in the machine's record.
constexpr bool is_memory(Cost cost) { return cost >= Cost::kScalarLoad && cost <= Cost::kLdsCrossbar; }
constexpr bool is_vector_memory(Cost cost) { return cost >= Cost::kVectorLoad && cost <= Cost::kVectorCache; }
constexpr bool is_data_share(Cost cost) { return cost >= Cost::kLdsRead && cost <= Cost::kLdsCrossbar; }

// Operands by position, as in Instruction. kNone marks an absent one.
struct Signature {
  Type dst = Type::kNone;
  Type sdst = Type::kNone;
  std::array<Type, 4> src{};
};

// Properties of an opcode that the decoder, the printer and liveness cannot tell from its signature.
enum class Trait : std::uint64_t {
  kNone = 0,
  kAccumulates = 1U << 0,          // the last source is the destination, and is not printed: v_mac_f32
  kReadsDestination = 1U << 1,     // keeps or uses its destination's old value: s_mulk_i32, d16_hi loads
  kScalarDestination = 1U << 2,    // a vector instruction whose `dst` is an SGPR: v_readlane_b32
  kSwaps = 1U << 3,                // also writes src[0]: v_swap_b32
  kSelectsLane = 1U << 4,          // src[1] is a scalar that picks one lane: v_readlane_b32, v_writelane_b32
  kRelativeSource = 1U << 5,       // M0 is added to the number of src[0]: v_movrels_b32
  kRelativeDestination = 1U << 6,  // likewise `dst`: v_movreld_b32
  kWritesExec = 1U << 7,           // v_cmpx_*, s_*_saveexec
  kReadsVcc = 1U << 8,             // without naming it: v_div_fmas_*, s_cbranch_vccz
  kReadsM0 = 1U << 9,              // without naming it
  kWritesM0 = 1U << 10,            // without naming it: s_set_gpr_idx_*
  kLiteralSource0 = 1U << 11,      // src[0] is the literal that always follows: s_setreg_imm32_b32
  kLiteralSource1 = 1U << 12,      // likewise src[1]: v_madmk_f32
  kLiteralSource2 = 1U << 13,      // likewise src[2]: v_madak_f32
  kNoLongForms = 1U << 14,         // a VOP1 or VOP2 row without VOP3, SDWA and DPP forms
  kOpSel = 1U << 15,               // a gfx9 VOP3 row that takes op_sel
  kMixedPrecision = 1U << 16,      // v_mad_mix*: op_sel_hi picks f16 or f32, and neg_hi means abs
  kTwoOffsets = 1U << 17,          // ds_read2, ds_write2, ds_wrxchg2
  kGdsOnly = 1U << 18,             // ds_gws_*, ds_ordered_count
  kD16Format = 1U << 19,           // the signature counts components; packed targets hold two to a VGPR
  kAlwaysJumps = 1U << 20,         // never goes on to the next instruction: s_branch, s_setpc_b64
  kJumpsIfNoLanes = 1U << 21,      // s_cbranch_execz
  kJumpsIfAnyLane = 1U << 22,      // s_cbranch_execnz
  kSavesPc = 1U << 23,             // `dst` receives the next instruction's address: s_getpc_b64, calls
  kStartsIndexing = 1U << 24,      // s_set_gpr_idx_on
  kEndsIndexing = 1U << 25,        // s_set_gpr_idx_off
  kReadsScc = 1U << 26,            // s_cselect_b32, s_cbranch_scc0
  kWritesScc = 1U << 27,           // s_cmp_eq_u32, s_add_u32
  kL2Only = 1U << 28,              // cache control that leaves the L1 alone: buffer_wbl2, buffer_invl2
  kLoadsToLds = 1U << 29,          // global_load_lds_*, scratch_load_lds_*: `memory.lds` is always set
  kAgprSource = 1U << 30,          // src[0] is an AGPR: v_accvgpr_read_b32
  kAgprDestination = 1U << 31,     // likewise `dst`: v_accvgpr_write_b32
  kDotProduct = 1ULL << 32,        // v_dot*, which have wait states of their own from gfx90a on
  kNoSdwa = 1ULL << 33,            // a VOP1 or VOP2 row that has a DPP form, but no SDWA form
  kNoReturn = 1ULL << 34,          // an atomic that cannot return the old value: gfx908's float additions
  kSelectsByte = 1ULL << 35,       // op_sel picks the part of `dst` to write: v_cvt_pk_fp8_f32, v_cvt_sr_fp8_f32
  kReadsLaneNumber = 1ULL << 36,   // its result depends on which lane it is: v_mbcnt_*
  kWritesEarly = 1ULL << 37,       // `dst` must not overlap a source: v_qsad_pk_u16_u8
  kTraps = 1ULL << 38,             // s_trap
  kSkipsVectors = 1ULL << 39,      // s_setvskip
  kCommutes = 1ULL << 40,          // an atomic that leaves the same value in whatever order it is repeated
};

constexpr Trait operator|(Trait a, Trait b) {
  return static_cast<Trait>(static_cast<std::uint64_t>(a) | static_cast<std::uint64_t>(b));
}

// What a row's immediate field holds, where its encoding does not settle that.
enum class Immediate : std::uint8_t {
  kNone,
  kNumber,
  kOptionalNumber,  // not written when it is 0
  kBranchOffset,    // in dwords from the next instruction
  kHardwareRegister,
  kMessage,
  kWaitCounts,
  kIndexMode,  // the operands that VGPR indexing applies to
  kSwizzle,    // ds_swizzle_b32's pattern
  kProbeMode,  // s_atc_probe's, in the place of a data register
  kAttribute,  // what an interpolation reads
};

// The condition under which an integer result is affine in the group id (changes in equal steps from group to group),
// given that its operands are. Each also requires that nothing wraps round.
enum class Affinity : std::uint8_t {
  kNone,
  kSum,             // always: sums, moves and selections
  kProduct,         // if src[0] or src[1] is the same in all groups
  kShift,           // if src[1] is
  kReversedShift,   // if src[0] is
  kFinalShift,      // if src[2] is
  kBitwise,         // if the bits in which one operand changes are all 0 or all 1 in the others
  kShiftedBitwise,  // likewise, after src[0] is shifted left by src[1]
  kOrder,           // if the same operand stays the greater: comparisons, minima and maxima
};

// What an instruction does to a wave. On entry `wave.next` already points past the instruction.
using Handler = void (*)(Wave&, const Instruction&);

using Handlers = ByPath<Handler>;

inline constexpr int kAbsent = -1;

// A row's mnemonic and encoding in one generation.
struct Spelling {
  std::string mnemonic;
  Encoding encoding = Encoding::kSopp;
  int number = kAbsent;
};

// A row of the opcode table: one behaviour, however each generation spells it.
struct Opcode {
  std::array<Spelling, kGenerations> spellings;
  Signature signature;
  Cost cost = Cost::kRefused;
  Trait traits = Trait::kNone;
  Feature feature = Feature::kNone;     // what a target needs to have the row
  Feature dropped_by = Feature::kNone;  // a target with this feature has lost the row
  Handlers handlers;
  Immediate immediate = Immediate::kNone;
  Affinity affinity = Affinity::kNone;
  MatrixProduct matrix;  // only with Cost::kMatrix

  const Spelling& on(Generation generation) const { return spellings[static_cast<std::size_t>(generation)]; }
  bool has(Trait trait) const { return (traits | trait) == traits; }
  bool exists_on(const Target& target) const {
    return on(target.generation).number != kAbsent && target.has(feature) &&
           (dropped_by == Feature::kNone || !target.has(dropped_by));
  }

  // Refinements, chained after Table::add.
  Opcode& with(Trait more);
  Opcode& with(Immediate meaning);
  Opcode& with(Affinity rule);
  Opcode& needs(Feature wanted);
  Opcode& until(Feature successor);
  Opcode& renamed_from(Generation first, const std::string& mnemonic);
  Opcode& encoded_from(Generation first, Encoding encoding);
};

}  // namespace gcnsim::isa
