// Rows of MUBUF, MTBUF, FLAT, GLOBAL and SCRATCH instructions.

#include "isa/memory/instructions/vector_memory.h"
#include "isa/memory/transfer/loads_and_stores.h"
#include "isa/table/memory_rows.h"

namespace gcnsim::isa {
namespace {

Cost vector_memory_cost(Intent intent) {
  if (intent == Intent::kAtomic) return Cost::kVectorAtomic;
  return intent == Intent::kLoad ? Cost::kVectorLoad : Cost::kVectorStore;
}

Signature vector_memory_signature(Intent intent, int bytes, int arguments = 1) {
  Signature signature;
  if (intent != Intent::kStore) signature.dst = type_holding(bytes);
  if (intent != Intent::kLoad) signature.src[kData] = type_holding(bytes * arguments);
  return signature;
}

struct SegmentHandlers {
  Handlers buffer;
  Handlers flat;
  Handlers global;
  Handlers scratch;
};

// An untyped access has the same opcode in every encoding that a generation has.
void add_to_segments(Table& table, const std::string& name, Numbers numbers, Intent intent, Signature signature,
                     Trait traits, const SegmentHandlers& handlers) {
  const auto add = [&](Encoding encoding, const std::string& prefix, Numbers present, Handlers chosen) {
    table.add(encoding, prefix + name, present, signature, vector_memory_cost(intent), chosen).with(traits);
  };
  add(Encoding::kMubuf, "buffer_", numbers, handlers.buffer);
  add(Encoding::kFlat, "flat_", {kAbsent, numbers[1], numbers[2], numbers[3]}, handlers.flat);
  if (numbers.back() == kAbsent) return;
  const Numbers gfx9_only = numbered_from(Generation::kGfx9, numbers.back());
  add(Encoding::kGlobal, "global_", gfx9_only, handlers.global);
  if (intent != Intent::kAtomic) add(Encoding::kScratch, "scratch_", gfx9_only, handlers.scratch);
}

template <typename Operation>
void add_untyped(Table& table, const std::string& name, Numbers numbers, int arguments = 1) {
  add_to_segments(table, name, numbers, Operation::kIntent,
                  vector_memory_signature(Operation::kIntent, Operation::kBytes, arguments),
                  traits_of_transfer<Operation>(),
                  {transfer_handlers<kBufferAccessor, Operation>(), transfer_handlers<kFlatAccessor, Operation>(),
                   transfer_handlers<kGlobalAccessor, Operation>(), transfer_handlers<kScratchAccessor, Operation>()});
}

void add_untyped_rows(Table& table) {
  using std::int16_t, std::int8_t, std::uint16_t, std::uint8_t;
  using enum Part;
  const auto gfx9 = [](int number) { return numbered_from(Generation::kGfx9, number); };
  add_untyped<LoadNarrow<uint8_t>>(table, "load_ubyte", {8, 8, 16, 16});
  add_untyped<LoadNarrow<int8_t>>(table, "load_sbyte", {9, 9, 17, 17});
  add_untyped<LoadNarrow<uint16_t>>(table, "load_ushort", {10, 10, 18, 18});
  add_untyped<LoadNarrow<int16_t>>(table, "load_sshort", {11, 11, 19, 19});
  add_untyped<Load<1>>(table, "load_dword", {12, 12, 20, 20});
  add_untyped<Load<2>>(table, "load_dwordx2", {13, 13, 21, 21});
  add_untyped<Load<3>>(table, "load_dwordx3", {15, 15, 22, 22});
  add_untyped<Load<4>>(table, "load_dwordx4", {14, 14, 23, 23});
  add_untyped<StoreNarrow<uint8_t>>(table, "store_byte", {24, 24, 24, 24});
  add_untyped<StoreNarrow<uint8_t, kHighHalf>>(table, "store_byte_d16_hi", gfx9(25));
  add_untyped<StoreNarrow<uint16_t>>(table, "store_short", {26, 26, 26, 26});
  add_untyped<StoreNarrow<uint16_t, kHighHalf>>(table, "store_short_d16_hi", gfx9(27));
  add_untyped<Store<1>>(table, "store_dword", {28, 28, 28, 28});
  add_untyped<Store<2>>(table, "store_dwordx2", {29, 29, 29, 29});
  add_untyped<Store<3>>(table, "store_dwordx3", {31, 31, 30, 30});
  add_untyped<Store<4>>(table, "store_dwordx4", {30, 30, 31, 31});
  add_untyped<LoadNarrow<uint8_t, kLowHalf>>(table, "load_ubyte_d16", gfx9(32));
  add_untyped<LoadNarrow<uint8_t, kHighHalf>>(table, "load_ubyte_d16_hi", gfx9(33));
  add_untyped<LoadNarrow<int8_t, kLowHalf>>(table, "load_sbyte_d16", gfx9(34));
  add_untyped<LoadNarrow<int8_t, kHighHalf>>(table, "load_sbyte_d16_hi", gfx9(35));
  add_untyped<LoadNarrow<uint16_t, kLowHalf>>(table, "load_short_d16", gfx9(36));
  add_untyped<LoadNarrow<uint16_t, kHighHalf>>(table, "load_short_d16_hi", gfx9(37));
  for_each_memory_atomic([&]<typename Operation>(Operation, const std::string& name, Numbers numbers) {
    add_untyped<Operation>(table, name, numbers, Operation::kArguments);
  });
}

// gfx942 gives these opcodes of their own, having taken the `lds` bit for scratch addressing.
template <typename Operation>
void add_load_to_lds(Table& table, const std::string& name, int number) {
  const auto add = [&](Encoding encoding, const std::string& prefix, Handlers handlers) {
    table.add(encoding, prefix + "_load_lds_" + name, on_gfx9(number), {}, Cost::kVectorLoad, handlers)
        .with(Trait::kLoadsToLds)
        .needs(Feature::kCdna3);
  };
  add(Encoding::kGlobal, "global", transfer_handlers<kGlobalAccessor, Operation>());
  add(Encoding::kScratch, "scratch", transfer_handlers<kScratchAccessor, Operation>());
}

void add_formatted_row(Table& table, Encoding encoding, const std::string& name, Numbers numbers, Intent intent,
                       FormatRegisters registers, int components) {
  const Handler handler = formatted_handler(intent, registers);
  Opcode& row = table.add(encoding, name, numbers, vector_memory_signature(intent, components * 4),
                          vector_memory_cost(intent), {handler});
  if (registers == FormatRegisters::kHalves) row.with(Trait::kD16Format);
  // An odd number of packed halves leaves the other half of a register alone.
  if (intent == Intent::kLoad && registers != FormatRegisters::kDwords && components % 2 == 1)
    row.with(Trait::kReadsDestination);
}

void add_formatted_rows(Table& table, Intent intent) {
  using enum FormatRegisters;
  const bool loads = intent == Intent::kLoad;
  const std::string stem = loads ? "buffer_load_format_" : "buffer_store_format_";
  for (int components = 1; components <= 4; ++components) {
    const int number = (loads ? 0 : 4) + components - 1;
    const auto add = [&](std::string name, Numbers numbers, FormatRegisters registers) {
      name.append("xyzw", components);
      add_formatted_row(table, Encoding::kMubuf, name, numbers, intent, registers, components);
      add_formatted_row(table, Encoding::kMtbuf, "t" + name, numbers, intent, registers, components);
    };
    add(stem, numbered_from(Generation::kGfx6, number), kDwords);
    add(stem + "d16_", numbered_from(Generation::kGfx8, number + 8), kHalves);
  }
  add_formatted_row(table, Encoding::kMubuf, stem + "d16_hi_x", numbered_from(Generation::kGfx9, loads ? 38 : 39),
                    intent, kHighHalf, 1);
}

}  // namespace

void add_vector_memory_rows(Table& table) {
  add_untyped_rows(table);
  add_load_to_lds<LoadNarrow<std::uint8_t>>(table, "ubyte", 38);
  add_load_to_lds<LoadNarrow<std::int8_t>>(table, "sbyte", 39);
  add_load_to_lds<LoadNarrow<std::uint16_t>>(table, "ushort", 40);
  add_load_to_lds<LoadNarrow<std::int16_t>>(table, "sshort", 41);
  add_load_to_lds<Load<1>>(table, "dword", 42);
  add_formatted_rows(table, Intent::kLoad);
  add_formatted_rows(table, Intent::kStore);
  table
      .add(Encoding::kMubuf, "buffer_store_lds_dword", numbered_from(Generation::kGfx8, 61), {}, Cost::kVectorStore,
           {store_buffer_from_lds, store_buffer_from_lds})
      .with(Trait::kReadsM0);

  const auto invalidate = [&](const std::string& name, Numbers numbers) -> Opcode& {
    return table.add(Encoding::kMubuf, name, numbers, {}, Cost::kVectorCache, {touch_nothing, touch_nothing});
  };
  invalidate("buffer_wbinvl1", {113, 113, 62, 62});
  invalidate("buffer_wbinvl1_sc", {112, kAbsent, kAbsent, kAbsent});
  invalidate("buffer_wbinvl1_vol", {kAbsent, 112, 63, 63});
  invalidate("buffer_wbl2", on_gfx9(40)).with(Trait::kL2Only).needs(Feature::kCdna2);
  invalidate("buffer_invl2", on_gfx9(41)).with(Trait::kL2Only).needs(Feature::kCdna2).until(Feature::kCdna3);
  invalidate("buffer_inv", on_gfx9(41)).needs(Feature::kCdna3);
}

}  // namespace gcnsim::isa
