// Rows of SMRD and SMEM instructions.

#include "isa/memory/instructions/scalar_memory.h"
#include "isa/memory/instructions/vector_memory.h"
#include "isa/table/memory_rows.h"

namespace gcnsim::isa {
namespace {

Opcode& add_smem(Table& table, const std::string& name, Numbers numbers, Signature signature, Cost cost,
                 Handler handler) {
  return table.add(Encoding::kSmem, name, numbers, signature, cost, {handler});
}

// Adds a row for each width from one dword to `widest`; they are numbered in that order.
template <ScalarBase kKind, Intent kIntent>
void add_scalar_transfers(Table& table, const std::string& stem, Numbers numbers, int widest) {
  for (int count = 1; count <= widest; count *= 2, numbers = shifted(numbers, 1)) {
    const std::string name = stem + (count == 1 ? "_dword" : "_dwordx" + std::to_string(count));
    Signature signature;
    signature.src[kBase] = kKind == ScalarBase::kResource ? Type::kB128 : Type::kU64;
    (kIntent == Intent::kLoad ? signature.dst : signature.src[kData]) = type_holding(count * 4);
    if (kIntent == Intent::kLoad) {
      add_smem(table, name, numbers, signature, Cost::kScalarLoad, load_scalar<kKind>);
    } else {
      add_smem(table, name, numbers, signature, Cost::kScalarStore, store_scalar<kKind>);
    }
  }
}

void add_scalar_atomics(Table& table) {
  for_each_memory_atomic([&]<typename Operation>(Operation, const std::string& name, Numbers numbers) {
    if (numbers.back() == kAbsent) return;
    const auto add = [&](const std::string& prefix, int number, Type base) {
      const Type data = type_holding(Operation::kBytes * Operation::kArguments);
      add_smem(table, prefix + name, numbered_from(Generation::kGfx9, number),
               {.dst = type_holding(Operation::kBytes), .src = {Type::kNone, data, base}}, Cost::kScalarAtomic,
               scalar_atomic<Operation>);
    };
    add("s_buffer_", numbers.back(), Type::kB128);
    add("s_", numbers.back() + 64, Type::kU64);
  });
}

}  // namespace

void add_scalar_memory_rows(Table& table) {
  using enum Generation;
  using enum ScalarBase;
  add_scalar_transfers<kPointer, Intent::kLoad>(table, "s_load", numbered_from(kGfx6, 0), 16);
  add_scalar_transfers<kScratch, Intent::kLoad>(table, "s_scratch_load", numbered_from(kGfx9, 5), 4);
  add_scalar_transfers<kResource, Intent::kLoad>(table, "s_buffer_load", numbered_from(kGfx6, 8), 16);
  add_scalar_transfers<kPointer, Intent::kStore>(table, "s_store", numbered_from(kGfx8, 16), 4);
  add_scalar_transfers<kScratch, Intent::kStore>(table, "s_scratch_store", numbered_from(kGfx9, 21), 4);
  add_scalar_transfers<kResource, Intent::kStore>(table, "s_buffer_store", numbered_from(kGfx8, 24), 4);
  add_scalar_atomics(table);

  add_smem(table, "s_memtime", {30, 30, 36, 36}, {.dst = Type::kU64}, Cost::kClock, read_clock<&Machine::shader_clock>);
  add_smem(table, "s_memrealtime", numbered_from(kGfx8, 37), {.dst = Type::kU64}, Cost::kClock,
           read_clock<&Machine::real_time>);

  const auto cache_control = [&](const std::string& name, Numbers numbers, Type base = Type::kNone) -> Opcode& {
    return add_smem(table, name, numbers, {.src = {Type::kNone, Type::kNone, base}}, Cost::kScalarCache, touch_nothing);
  };
  cache_control("s_dcache_inv", {31, 31, 32, 32});
  cache_control("s_dcache_wb", numbered_from(kGfx8, 33));
  cache_control("s_dcache_inv_vol", {kAbsent, 29, 34, 34});
  cache_control("s_dcache_wb_vol", numbered_from(kGfx8, 35));
  cache_control("s_atc_probe", numbered_from(kGfx8, 38), Type::kU64).with(Immediate::kProbeMode);
  cache_control("s_atc_probe_buffer", numbered_from(kGfx8, 39), Type::kB128).with(Immediate::kProbeMode);
  cache_control("s_dcache_discard", numbered_from(kGfx9, 40), Type::kU64);
  cache_control("s_dcache_discard_x2", numbered_from(kGfx9, 41), Type::kU64);
}

}  // namespace gcnsim::isa
