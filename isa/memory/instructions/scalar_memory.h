#pragma once

#include <cstdint>

#include "isa/memory/instructions/buffer_resource.h"
#include "isa/memory/transfer/transfer.h"

// SMRD and SMEM instructions.

namespace gcnsim::isa {

// What an instruction's base is.
enum class ScalarBase : std::uint8_t { kPointer, kResource, kScratch };

template <ScalarBase kKind>
void load_scalar(Wave& wave, const Instruction& instruction);
template <ScalarBase kKind>
void store_scalar(Wave& wave, const Instruction& instruction);

// The host's address for an atomic, or null if it fails its range check.
std::byte* locate_scalar_atomic(Wave& wave, const Instruction& instruction, std::uint32_t bytes);

template <typename Operation>
void scalar_atomic(Wave& wave, const Instruction& instruction) {
  using T = typename Operation::Value;
  const std::byte* arguments = std::as_bytes(scalar_registers(wave, instruction.src[kData])).data();
  const T second = Operation::kArguments == 2 ? read_unaligned<T>(arguments + sizeof(T)) : 0;
  std::byte* memory = locate_scalar_atomic(wave, instruction, sizeof(T));
  const T old = memory != nullptr ? Operation::apply(memory, read_unaligned<T>(arguments), second) : 0;
  if (instruction.dst.present()) std::memcpy(scalar_registers(wave, instruction.dst).data(), &old, sizeof old);
}

template <std::uint64_t Machine::* kClock>
void read_clock(Wave& wave, const Instruction& instruction) {
  reset_record(*wave.machine, 0);
  std::memcpy(scalar_registers(wave, instruction.dst).data(), &(wave.machine->*kClock), sizeof(std::uint64_t));
}

}  // namespace gcnsim::isa
