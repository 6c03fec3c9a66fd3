#pragma once

#include <cstdint>
#include <string>

#include "isa/integers.h"
#include "isa/memory/transfer/atomics.h"
#include "isa/table/table.h"

// What the files of memory rows share.

namespace gcnsim::isa {

void add_scalar_memory_rows(Table& table);
void add_data_share_rows(Table& table);
void add_vector_memory_rows(Table& table);
void add_float_atomic_rows(Table& table);

// The type of an operand that holds this many bytes of memory.
constexpr Type type_holding(int bytes) {
  switch (bytes) {
    case 8:
      return Type::kU64;
    case 12:
      return Type::kB96;
    case 16:
      return Type::kB128;
    case 32:
      return Type::kB256;
    case 64:
      return Type::kB512;
    default:
      return Type::kU32;
  }
}

template <typename Operation>
constexpr Trait traits_of_transfer() {
  if constexpr (requires { requires Operation::kKeepsOtherHalf; }) return Trait::kReadsDestination;
  if constexpr (requires { requires Operation::kCommutes; }) return Trait::kCommutes;
  return Trait::kNone;
}

template <Denormals kDenormals>
using F32Add = Atomic<atomics::kFloatAdd<kDenormals>, U32>;

// A float atomic, which rounds to nearest, in the denormal mode that `kDenormalsOf(wave)` gives.
template <const Accessor& kAccessor, template <Denormals> typename Operation, auto kDenormalsOf>
void run_float_atomic(Wave& wave, const Instruction& instruction) {
  using enum Denormals;
  constexpr std::array<Handler, 4> kByMode{
      run_transfer<kAccessor, Operation<kFlush>>, run_transfer<kAccessor, Operation<kKeepInputs>>,
      run_transfer<kAccessor, Operation<kKeepOutputs>>, run_transfer<kAccessor, Operation<kKeep>>};
  wave.machine->float_mode.use({});
  kByMode.at(static_cast<std::size_t>(kDenormalsOf(wave)))(wave, instruction);
}

// The same opcode number in generation `first` and all later ones.
constexpr Numbers numbered_from(Generation first, int number) {
  Numbers numbers{};
  for (int i = 0; i < kGenerations; ++i) numbers[i] = i < static_cast<int>(first) ? kAbsent : number;
  return numbers;
}

constexpr Numbers shifted(Numbers numbers, int distance) {
  for (int& number : numbers) number += number == kAbsent ? 0 : distance;
  return numbers;
}

// Calls `add(Atomic<...>{}, name, numbers)` for each atomic of buffer instructions, with their opcodes. Flat and
// scalar instructions have the same ones, in the same order.
template <typename Add>
void for_each_memory_atomic(Add add) {
  constexpr int kTo64Bits = 32;
  const auto both_widths = [&] < const auto &
                           kOperation > (Atomic<kOperation, U32> narrow, const std::string& name, Numbers numbers) {
                             add(narrow, "atomic_" + name, numbers);
                             add(Atomic<kOperation, U64>{}, "atomic_" + name + "_x2", shifted(numbers, kTo64Bits));
                           };
  using namespace atomics;
  both_widths(Atomic<kSwap, U32>{}, "swap", {48, 48, 64, 64});
  both_widths(Atomic<kCompareSwap, U32>{}, "cmpswap", {49, 49, 65, 65});
  both_widths(Atomic<kAdd, U32>{}, "add", {50, 50, 66, 66});
  both_widths(Atomic<kSubtract, U32>{}, "sub", {51, 51, 67, 67});
  both_widths(Atomic<kSignedMin, U32>{}, "smin", {53, 53, 68, 68});
  both_widths(Atomic<kUnsignedMin, U32>{}, "umin", {54, 54, 69, 69});
  both_widths(Atomic<kSignedMax, U32>{}, "smax", {55, 55, 70, 70});
  both_widths(Atomic<kUnsignedMax, U32>{}, "umax", {56, 56, 71, 71});
  both_widths(Atomic<kAnd, U32>{}, "and", {57, 57, 72, 72});
  both_widths(Atomic<kOr, U32>{}, "or", {58, 58, 73, 73});
  both_widths(Atomic<kXor, U32>{}, "xor", {59, 59, 74, 74});
  both_widths(Atomic<kIncrement, U32>{}, "inc", {60, 60, 75, 75});
  both_widths(Atomic<kDecrement, U32>{}, "dec", {61, 61, 76, 76});
  both_widths(Atomic<kFloatCompareSwap, U32>{}, "fcmpswap", {62, 62, kAbsent, kAbsent});
  both_widths(Atomic<kFloatMin, U32>{}, "fmin", {63, 63, kAbsent, kAbsent});
  both_widths(Atomic<kFloatMax, U32>{}, "fmax", {64, 64, kAbsent, kAbsent});
}

}  // namespace gcnsim::isa
