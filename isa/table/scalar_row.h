#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "isa/execution/scalar_operands.h"
#include "isa/integers.h"
#include "isa/table/table.h"

// Makes a scalar row, signature and handler, out of one lambda.
//
// Its integer parameters are the sources, in order. It may also ask for Scc, Simm16, Old<T>, the Wave or
// the Instruction. It returns an integer for the destination, a bool for SCC, a Flagged<T> for both, or nothing.
namespace gcnsim::isa::scalar {

struct Scc {
  bool set;
};

// The 16-bit immediate, sign-extended.
struct Simm16 {
  I32 value;
};

// What the destination held before.
template <typename T>
struct Old {
  T value;
};

template <typename T>
struct Flagged {
  T value;
  bool scc;
};

// SCC tells whether the result is non-zero.
template <typename T>
Flagged<T> tested(T value) {
  return {value, value != 0};
}

template <typename T>
inline constexpr Type kTypeOf = Type::kNone;
template <>
inline constexpr Type kTypeOf<U32> = Type::kU32;
template <>
inline constexpr Type kTypeOf<I32> = Type::kI32;
template <>
inline constexpr Type kTypeOf<U64> = Type::kU64;
template <>
inline constexpr Type kTypeOf<I64> = Type::kI64;
template <typename T>
inline constexpr Type kTypeOf<Flagged<T>> = kTypeOf<T>;

template <typename Result>
inline constexpr bool kSetsScc = std::is_same_v<Result, bool>;
template <typename T>
inline constexpr bool kSetsScc<Flagged<T>> = true;

template <typename T>
T read(const Wave& wave, const Operand& operand) {
  if constexpr (sizeof(T) == 8) return static_cast<T>(read_scalar64(wave, operand, kTypeOf<T>));
  return static_cast<T>(read_scalar(wave, operand));
}

template <typename T>
void write(Wave& wave, int code, T value) {
  std::memcpy(&wave.sgpr[code], &value, sizeof value);
}

template <typename Parameter>
Parameter argument(Wave& wave, const Instruction& instruction, int source) {
  if constexpr (std::is_integral_v<Parameter>) {
    return read<Parameter>(wave, instruction.src[source]);
  } else if constexpr (std::is_same_v<Parameter, Wave&>) {
    return wave;
  } else if constexpr (std::is_same_v<Parameter, const Instruction&>) {
    return instruction;  // NOLINT(bugprone-return-const-ref-from-parameter): it lives in the program
  } else if constexpr (std::is_same_v<Parameter, Scc>) {
    return {wave.scc};
  } else if constexpr (std::is_same_v<Parameter, Simm16>) {
    return {instruction.immediate};
  } else {
    return {read<decltype(Parameter::value)>(wave, instruction.dst)};
  }
}

template <typename Result>
void deliver(Wave& wave, const Instruction& instruction, Result result) {
  if constexpr (std::is_same_v<Result, bool>) {
    wave.scc = result;
  } else if constexpr (std::is_integral_v<Result>) {
    write(wave, instruction.dst.code, result);
  } else {
    write(wave, instruction.dst.code, result.value);
    wave.scc = result.scc;
  }
}

template <typename Lambda, typename Call = decltype(&Lambda::operator())>
struct Behaviour;

template <typename Lambda, typename Result, typename... Parameters>
struct Behaviour<Lambda, Result (Lambda::*)(Parameters...) const> {
  template <typename T>
  static constexpr bool kTakes = (std::is_same_v<Parameters, T> || ...);

  static constexpr Trait kSccUse =
      (kTakes<Scc> ? Trait::kReadsScc : Trait::kNone) | (kSetsScc<Result> ? Trait::kWritesScc : Trait::kNone);

  // Sources come first, so a parameter's position is also its source's.
  static constexpr Signature kSignature{.dst = kTypeOf<Result>, .src = {kTypeOf<Parameters>...}};

  [[gnu::flatten]] static void run(Wave& wave, const Instruction& instruction) {
    const auto call = [&]<std::size_t... kPositions>(std::index_sequence<kPositions...>) {
      return Lambda{}(argument<Parameters>(wave, instruction, kPositions)...);
    };
    if constexpr (std::is_void_v<Result>) {
      call(std::index_sequence_for<Parameters...>{});
    } else {
      deliver(wave, instruction, call(std::index_sequence_for<Parameters...>{}));
    }
  }
};

// Adds rows of one encoding and cost.
struct Rows {
  Table& table;
  Encoding encoding;
  Cost cost = Cost::kScalar;

  template <typename Lambda>
  Opcode& operator()(std::string_view mnemonic, Numbers numbers, Lambda /*behaviour*/) const {
    using Row = Behaviour<Lambda>;
    Opcode& row = add(mnemonic, numbers, Row::kSignature, Row::run).with(Row::kSccUse);
    if (Row::template kTakes<Simm16>) row.with(Immediate::kNumber);
    if (Row::template kTakes<Old<U32>>) row.with(Trait::kReadsDestination);
    if (Row::template kTakes<Old<U64>>) row.with(Trait::kReadsDestination);
    return row;
  }

  [[gnu::noinline]] Opcode& add(std::string_view mnemonic, Numbers numbers, Signature signature,
                                Handler handler) const {
    return table.add(encoding, std::string(mnemonic), numbers, signature, cost, {handler});
  }
};

}  // namespace gcnsim::isa::scalar
