#pragma once

#include <cstdint>
#include <mutex>

#include "isa/memory/access_marks.h"
#include "isa/memory/transfer/transfer.h"

namespace gcnsim::isa {

extern const Accessor kBufferAccessor;
extern const Accessor kFlatAccessor;
extern const Accessor kGlobalAccessor;
extern const Accessor kScratchAccessor;

// Formatted buffer accesses, MUBUF and MTBUF alike. The row's signature gives the number of components.
enum class FormatRegisters : std::uint8_t { kDwords, kHalves, kHighHalf };
Handler formatted_handler(Intent intent, FormatRegisters registers);

void store_buffer_from_lds(Wave& wave, const Instruction& instruction);

// The handler for cache control and prefetches, which affect only timing.
void touch_nothing(Wave& wave, const Instruction& instruction);

// The LDS address of a lane's dword, for an instruction with the `lds` bit.
std::uint32_t lds_address_of_lane(const Wave& wave, const Instruction& instruction, int lane);
void copy_result_to_lds(const VectorAccess& access, const Instruction& instruction);

// What buffer and flat instructions have in common. `locate` runs only if a lane is active.
template <auto kLocate>
void access_vector_memory(Wave& wave, const Instruction& instruction, Transfer transfer) {
  VectorAccess access(wave, instruction, transfer);
  if (access.lanes == 0) return;
  std::unique_lock<std::mutex> turn;
  if (transfer.intent == Intent::kAtomic) {
    // A compare-and-swap's two arguments are one operand.
    access.registers.second = access.registers.data + transfer.bytes / kDwordBytes;
    if (wave.machine->marks != nullptr) turn = std::unique_lock(wave.machine->marks->atomics());
  }
  VectorRegister for_lds;  // the decoder allows no wider load to LDS
  if (instruction.memory.lds) [[unlikely]] {
    for_lds = {};
    access.registers.dst = &for_lds;
  }
  kLocate(access, instruction);
  if (instruction.memory.lds) [[unlikely]]
    copy_result_to_lds(access, instruction);
}

}  // namespace gcnsim::isa
