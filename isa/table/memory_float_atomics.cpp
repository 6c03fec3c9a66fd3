// Rows of the float atomics that CDNA added, in memory and in LDS. All round to nearest.

#include "isa/execution/vector/f16.h"
#include "isa/instruction/program.h"
#include "isa/memory/instructions/data_share.h"
#include "isa/memory/instructions/vector_memory.h"
#include "isa/table/memory_rows.h"

namespace gcnsim::isa {
namespace {

// A float is wide enough that rounding a sum twice gives what rounding it once would.
template <Denormals kDenormals>
U32 add_f16(U32 old, U32 data) {
  using namespace valu;
  const auto input = [](U32 bits) { return to_bits(widen_f16(bits, !keeps_inputs(kDenormals))); };
  const float sum = from_bits(atomics::kFloatAdd<Denormals::kKeep>(input(old), input(data)));
  return f16_bits(round_to_f16(sum, !keeps_outputs(kDenormals)));
}

// bf16 has the denormals of a float.
template <Denormals kDenormals>
U32 add_bf16(U32 old, U32 data) {
  const U32 sum = atomics::kFloatAdd<kDenormals>(old << 16, data << 16);
  return (sum + 0x7fff + (sum >> 16 & 1)) >> 16;
}

template <U32 (*kAddHalves)(U32, U32)>
struct PairAddition {
  U32 operator()(U32 old, U32 data) const { return kAddHalves(old, data) | kAddHalves(old >> 16, data >> 16) << 16; }
};

template <U32 (*kAddHalves)(U32, U32)>
constexpr PairAddition<kAddHalves> kPairAddition;

// In memory, unlike in LDS, a signalling NaN wins.
template <const auto& kExtreme>
struct SignallingExtreme {
  U64 operator()(U64 old, U64 data) const {
    constexpr U64 kQuiet = valu::Format<double>::kQuiet;
    for (const U64 bits : {old, data}) {
      if (atomics::is_nan(bits) && (bits & kQuiet) == 0) return bits | kQuiet;
    }
    return kExtreme(old, data);
  }
};

constexpr SignallingExtreme<atomics::kFloatMin> kSignallingMin;
constexpr SignallingExtreme<atomics::kFloatMax> kSignallingMax;

template <Denormals kDenormals>
using F16PairAdd = Atomic<kPairAddition<add_f16<kDenormals>>, U32>;
template <Denormals kDenormals>
using Bf16PairAdd = Atomic<kPairAddition<add_bf16<kDenormals>>, U32>;
template <Denormals kDenormals>
using F64Add = Atomic<atomics::kFloatAdd<kDenormals>, U64>;
template <Denormals>
using F64Min = Atomic<kSignallingMin, U64>;
template <Denormals>
using F64Max = Atomic<kSignallingMax, U64>;

Denormals always_kept(const Wave& /*wave*/) { return Denormals::kKeep; }
Denormals by_f16_mode(const Wave& wave) { return wave.mode.f64_f16().denormals; }
// The manuals have every chip flush. LLVM relies on gfx942 keeping them.
Denormals kept_from_cdna3(const Wave& wave) {
  return wave.machine->program.target().has(Feature::kCdna3) ? Denormals::kKeep : Denormals::kFlush;
}

// The first chips to have an atomic in each encoding. kNone means that none has it.
struct FirstChips {
  Feature buffer;
  Feature global;
  Feature flat;
};

template <template <Denormals> typename Operation, auto kDenormalsOf = always_kept>
void add_memory_float_atomic(Table& table, const std::string& name, int number, FirstChips chips) {
  const Type value = type_holding(Operation<Denormals::kKeep>::kBytes);
  const auto add = [&](Encoding encoding, const std::string& prefix, Feature first, Handler handler) {
    const auto row = [&](Type result) -> Opcode& {
      return table.add(encoding, prefix + "_atomic_" + name, on_gfx9(number),
                       {.dst = result, .src = {Type::kNone, value}}, Cost::kVectorAtomic, {handler});
    };
    if (first == Feature::kMatrix) row(Type::kNone).with(Trait::kNoReturn).needs(first).until(Feature::kCdna2);
    if (first != Feature::kNone) row(value).needs(std::max(first, Feature::kCdna2));
  };
  add(Encoding::kMubuf, "buffer", chips.buffer, run_float_atomic<kBufferAccessor, Operation, kDenormalsOf>);
  add(Encoding::kGlobal, "global", chips.global, run_float_atomic<kGlobalAccessor, Operation, kDenormalsOf>);
  add(Encoding::kFlat, "flat", chips.flat, run_float_atomic<kFlatAccessor, Operation, kDenormalsOf>);
}

}  // namespace

void add_float_atomic_rows(Table& table) {
  using enum Feature;
  add_memory_float_atomic<F32Add, kept_from_cdna3>(table, "add_f32", 77, {kMatrix, kMatrix, kCdna3});
  add_memory_float_atomic<F16PairAdd>(table, "pk_add_f16", 78, {kMatrix, kMatrix, kCdna3});
  add_memory_float_atomic<F64Add>(table, "add_f64", 79, {kCdna2, kCdna2, kCdna2});
  add_memory_float_atomic<F64Min>(table, "min_f64", 80, {kCdna2, kCdna2, kCdna2});
  add_memory_float_atomic<F64Max>(table, "max_f64", 81, {kCdna2, kCdna2, kCdna2});
  add_memory_float_atomic<Bf16PairAdd>(table, "pk_add_bf16", 82, {kNone, kCdna3, kCdna3});

  const auto in_lds = [&](const std::string& stem, const std::string& type, int plain, int returning, Feature first,
                          Handler handler) {
    const Type value = type == "f64" ? Type::kU64 : Type::kU32;
    const auto add = [&](const std::string& name, int number, Type result) {
      table
          .add(Encoding::kDs, name, on_gfx9(number), {.dst = result, .src = {Type::kU32, value}}, Cost::kLdsAtomic,
               {handler})
          .needs(first);
    };
    add(stem + "_" + type, plain, Type::kNone);
    add(stem + "_rtn_" + type, returning, value);
  };
  in_lds("ds_add", "f64", 92, 124, kCdna2, run_float_atomic<kDataShareAccessor, F64Add, always_kept>);
  in_lds("ds_pk_add", "f16", 23, 183, kCdna3, run_float_atomic<kDataShareAccessor, F16PairAdd, by_f16_mode>);
  in_lds("ds_pk_add", "bf16", 24, 184, kCdna3, run_float_atomic<kDataShareAccessor, Bf16PairAdd, by_f16_mode>);
}

}  // namespace gcnsim::isa
