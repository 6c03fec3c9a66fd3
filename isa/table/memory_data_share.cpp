// Rows of DS instructions.

#include "isa/error.h"
#include "isa/execution/global_wave_sync.h"
#include "isa/memory/instructions/data_share.h"
#include "isa/memory/instructions/vector_memory.h"
#include "isa/memory/transfer/loads_and_stores.h"
#include "isa/table/memory_rows.h"

namespace gcnsim::isa {
namespace {

// What to add to a plain 32-bit atomic's opcode number to get its other forms.
constexpr int kToReturning = 32;
constexpr int kToWide = 64;
constexpr int kToSecondSource = 128;

Opcode& add_ds(Table& table, const std::string& name, Numbers numbers, Signature signature, Cost cost,
               Handlers handlers) {
  return table.add(Encoding::kDs, "ds_" + name, numbers, signature, cost, handlers);
}

template <typename Operation>
void add_ds_transfer(Table& table, const std::string& name, int number, Generation first = Generation::kGfx6) {
  constexpr bool kReads = Operation::kIntent == Intent::kLoad;
  Signature signature{.src = {Type::kU32}};
  (kReads ? signature.dst : signature.src[kData]) = type_holding(Operation::kBytes);
  add_ds(table, name, numbered_from(first, number), signature, kReads ? Cost::kLdsRead : Cost::kLdsWrite,
         transfer_handlers<kDataShareAccessor, Operation>())
      .with(traits_of_transfer<Operation>());
}

// Adds `stem` + `suffix`, and the st64 form that follows it.
template <typename Operation>
void add_ds_pairs(Table& table, const std::string& stem, const std::string& suffix, int number, Cost cost) {
  const Type data = Operation::kIntent == Intent::kLoad ? Type::kNone : type_holding(Operation::kBytes);
  const Type result = Operation::kIntent == Intent::kStore ? Type::kNone : type_holding(2 * Operation::kBytes);
  const auto add = [&](const std::string& name, int opcode, Handlers handlers) {
    add_ds(table, name, numbered_from(Generation::kGfx6, opcode), {.dst = result, .src = {Type::kU32, data, data}},
           cost, handlers)
        .with(Trait::kTwoOffsets);
  };
  add(stem + suffix, number, transfer_handlers<kPairAccessor, Operation>());
  add(stem + "st64" + suffix, number + 1, transfer_handlers<kPairStride64Accessor, Operation>());
}

void add_ds_transfers(Table& table) {
  using std::int16_t, std::int8_t, std::uint16_t, std::uint8_t;
  using enum Generation;
  using enum Part;
  add_ds_transfer<LoadNarrow<int8_t>>(table, "read_i8", 57);
  add_ds_transfer<LoadNarrow<uint8_t>>(table, "read_u8", 58);
  add_ds_transfer<LoadNarrow<int16_t>>(table, "read_i16", 59);
  add_ds_transfer<LoadNarrow<uint16_t>>(table, "read_u16", 60);
  add_ds_transfer<LoadNarrow<uint8_t, kLowHalf>>(table, "read_u8_d16", 86, kGfx9);
  add_ds_transfer<LoadNarrow<uint8_t, kHighHalf>>(table, "read_u8_d16_hi", 87, kGfx9);
  add_ds_transfer<LoadNarrow<int8_t, kLowHalf>>(table, "read_i8_d16", 88, kGfx9);
  add_ds_transfer<LoadNarrow<int8_t, kHighHalf>>(table, "read_i8_d16_hi", 89, kGfx9);
  add_ds_transfer<LoadNarrow<uint16_t, kLowHalf>>(table, "read_u16_d16", 90, kGfx9);
  add_ds_transfer<LoadNarrow<uint16_t, kHighHalf>>(table, "read_u16_d16_hi", 91, kGfx9);
  add_ds_transfer<Load<1>>(table, "read_b32", 54);
  add_ds_transfer<Load<2>>(table, "read_b64", 118);
  add_ds_transfer<Load<3>>(table, "read_b96", 254, kGfx7);
  add_ds_transfer<Load<4>>(table, "read_b128", 255, kGfx7);
  add_ds_transfer<StoreNarrow<uint8_t>>(table, "write_b8", 30);
  add_ds_transfer<StoreNarrow<uint16_t>>(table, "write_b16", 31);
  add_ds_transfer<StoreNarrow<uint8_t, kHighHalf>>(table, "write_b8_d16_hi", 84, kGfx9);
  add_ds_transfer<StoreNarrow<uint16_t, kHighHalf>>(table, "write_b16_d16_hi", 85, kGfx9);
  add_ds_transfer<Store<1>>(table, "write_b32", 13);
  add_ds_transfer<Store<2>>(table, "write_b64", 77);
  add_ds_transfer<Store<3>>(table, "write_b96", 222, kGfx7);
  add_ds_transfer<Store<4>>(table, "write_b128", 223, kGfx7);

  add_ds_pairs<Load<1>>(table, "read2", "_b32", 55, Cost::kLdsRead);
  add_ds_pairs<Load<2>>(table, "read2", "_b64", 119, Cost::kLdsRead);
  add_ds_pairs<Store<1>>(table, "write2", "_b32", 14, Cost::kLdsWrite);
  add_ds_pairs<Store<2>>(table, "write2", "_b64", 78, Cost::kLdsWrite);
  add_ds_pairs<Atomic<atomics::kSwap, std::uint32_t>>(table, "wrxchg2", "_rtn_b32", 46, Cost::kLdsAtomic);
  add_ds_pairs<Atomic<atomics::kSwap, std::uint64_t>>(table, "wrxchg2", "_rtn_b64", 110, Cost::kLdsAtomic);

  add_ds(table, "read_addtid_b32", numbered_from(kGfx9, 182), {.dst = Type::kU32}, Cost::kLdsRead,
         transfer_handlers<kLaneIdAccessor, Load<1>>())
      .with(Trait::kReadsM0);
  add_ds(table, "write_addtid_b32", numbered_from(kGfx9, 29), {.src = {Type::kNone, Type::kU32}}, Cost::kLdsWrite,
         transfer_handlers<kLaneIdAccessor, Store<1>>())
      .with(Trait::kReadsM0);
}

Denormals by_f32_mode(const Wave& wave) { return wave.mode.f32().denormals; }

// The rows of one atomic operation at one width.
struct DsAtomic {
  Type value;
  int arguments;
  Handlers handlers;
  Handlers second_source_handlers;

  void add_plain(Table& table, const std::string& name, Numbers numbers, Type result = Type::kNone) const {
    add_ds(table, name, numbers, {.dst = result, .src = {Type::kU32, value, arguments == 2 ? value : Type::kNone}},
           Cost::kLdsAtomic, handlers);
  }
  void add_returning(Table& table, const std::string& name, Numbers numbers) const {
    add_plain(table, name, numbers, value);
  }
  void add_second_source(Table& table, const std::string& name, Numbers numbers) const {
    add_ds(table, name, numbers, {.src = {Type::kU32}}, Cost::kLdsAtomic, second_source_handlers)
        .until(Feature::kCdna2);
  }
  void add_all(Table& table, const std::string& stem, const std::string& type, Numbers numbers) const {
    add_plain(table, stem + "_" + type, numbers);
    add_returning(table, stem + "_rtn_" + type, shifted(numbers, kToReturning));
    if (arguments == 1) add_second_source(table, stem + "_src2_" + type, shifted(numbers, kToSecondSource));
  }
};

template <const auto& kOperation, typename T>
constexpr DsAtomic ds_atomic() {
  using Operation = Atomic<kOperation, T>;
  return {type_holding(sizeof(T)), Operation::kArguments, transfer_handlers<kDataShareAccessor, Operation>(),
          transfer_handlers<kSecondSourceAccessor, Operation>()};
}

// `kind` is the letter of the mnemonic's type.
template <const auto& kOperation>
void add_ds_atomic(Table& table, const std::string& stem, const std::string& kind, int number) {
  const Numbers numbers = numbered_from(Generation::kGfx6, number);
  ds_atomic<kOperation, std::uint32_t>().add_all(table, stem, kind + "32", numbers);
  ds_atomic<kOperation, std::uint64_t>().add_all(table, stem, kind + "64", shifted(numbers, kToWide));
}

void add_ds_atomics(Table& table) {
  using namespace atomics;
  using enum Generation;
  add_ds_atomic<kAdd>(table, "add", "u", 0);
  add_ds_atomic<kSubtract>(table, "sub", "u", 1);
  add_ds_atomic<kReverseSubtract>(table, "rsub", "u", 2);
  add_ds_atomic<kIncrement>(table, "inc", "u", 3);
  add_ds_atomic<kDecrement>(table, "dec", "u", 4);
  add_ds_atomic<kSignedMin>(table, "min", "i", 5);
  add_ds_atomic<kSignedMax>(table, "max", "i", 6);
  add_ds_atomic<kUnsignedMin>(table, "min", "u", 7);
  add_ds_atomic<kUnsignedMax>(table, "max", "u", 8);
  add_ds_atomic<kAnd>(table, "and", "b", 9);
  add_ds_atomic<kOr>(table, "or", "b", 10);
  add_ds_atomic<kXor>(table, "xor", "b", 11);
  add_ds_atomic<kMaskOr>(table, "mskor", "b", 12);
  add_ds_atomic<kCompareStore>(table, "cmpst", "b", 16);
  add_ds_atomic<kFloatCompareStore>(table, "cmpst", "f", 17);
  add_ds_atomic<kFloatMin>(table, "min", "f", 18);
  add_ds_atomic<kFloatMax>(table, "max", "f", 19);

  ds_atomic<kSwap, std::uint32_t>().add_returning(table, "wrxchg_rtn_b32", numbered_from(kGfx6, 45));
  ds_atomic<kSwap, std::uint64_t>().add_returning(table, "wrxchg_rtn_b64", numbered_from(kGfx6, 109));
  ds_atomic<kSwap, std::uint32_t>().add_second_source(table, "write_src2_b32", numbered_from(kGfx6, 141));
  ds_atomic<kSwap, std::uint64_t>().add_second_source(table, "write_src2_b64", numbered_from(kGfx6, 205));
  ds_atomic<kWrap, std::uint32_t>().add_returning(table, "wrap_rtn_b32", numbered_from(kGfx7, 52));
  ds_atomic<kConditionalExchange, std::uint64_t>().add_returning(table, "condxchg32_rtn_b64",
                                                                 numbered_from(kGfx7, 126));

  const DsAtomic float_add{Type::kU32,
                           1,
                           {run_float_atomic<kDataShareAccessor, F32Add, by_f32_mode>},
                           {run_float_atomic<kSecondSourceAccessor, F32Add, by_f32_mode>}};
  float_add.add_all(table, "add", "f32", numbered_from(kGfx8, 21));
}

void refuse_global_wave_sync(Wave& /*wave*/, const Instruction& /*instruction*/) {
  throw Fault("global semaphores and ordered counts are not modelled: they need resources that a driver sets up");
}

void add_ds_synchronisation(Table& table) {
  const auto refused = [&](const std::string& name, Numbers numbers, Signature signature = {}) -> Opcode& {
    return add_ds(table, name, numbers, signature, Cost::kRefused, {refuse_global_wave_sync, refuse_global_wave_sync})
        .with(Trait::kGdsOnly | Trait::kReadsM0);
  };
  const auto barrier = [&](const std::string& name, Numbers numbers, Handler handler) {
    add_ds(table, name, numbers, {.src = {Type::kU32}}, Cost::kGlobalSync, {handler})
        .with(Trait::kGdsOnly | Trait::kReadsM0);
  };
  // Their one argument is encoded where an address would be.
  refused("gws_sema_release_all", {kAbsent, 24, 152, 152});
  barrier("gws_init", {25, 25, 153, 153}, initialise_global_sync);
  refused("gws_sema_v", {26, 26, 154, 154});
  refused("gws_sema_br", {27, 27, 155, 155}, {.src = {Type::kU32}});
  refused("gws_sema_p", {28, 28, 156, 156});
  barrier("gws_barrier", {29, 29, 157, 157}, arrive_at_global_barrier);
  refused("ordered_count", {63, 63, 191, 191}, {.dst = Type::kU32, .src = {Type::kU32}}).until(Feature::kCdna2);
}

}  // namespace

void add_data_share_rows(Table& table) {
  using enum Generation;
  using enum Type;
  add_ds_transfers(table);
  add_ds_atomics(table);
  add_ds_synchronisation(table);

  const auto add = [&](const std::string& name, Numbers numbers, Signature signature, Cost cost,
                       Handler handler) -> Opcode& { return add_ds(table, name, numbers, signature, cost, {handler}); };
  add("consume", {61, 61, 189, 189}, {.dst = kU32}, Cost::kLdsAtomic, consume_from_counter).with(Trait::kReadsM0);
  add("append", {62, 62, 190, 190}, {.dst = kU32}, Cost::kLdsAtomic, append_to_counter).with(Trait::kReadsM0);
  add("swizzle_b32", {53, 53, 61, 61}, {.dst = kU32, .src = {kU32}}, Cost::kLdsCrossbar, swizzle_lanes)
      .with(Immediate::kSwizzle);
  add("permute_b32", numbered_from(kGfx8, 62), {.dst = kU32, .src = {kU32, kU32}}, Cost::kLdsCrossbar, permute_forward);
  add("bpermute_b32", numbered_from(kGfx8, 63), {.dst = kU32, .src = {kU32, kU32}}, Cost::kLdsCrossbar,
      permute_backward);
  add("nop", numbered_from(kGfx7, 20), {}, Cost::kLdsCrossbar, touch_nothing);
}

}  // namespace gcnsim::isa
