#pragma once

#include <array>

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

// Cache control and prefetches, which only timing notices.
void touch_nothing(Wave& wave, const Instruction& instruction);

// Where the `lds` bit sends each lane's dword.
std::uint32_t lds_address_of_lane(const Wave& wave, const Instruction& instruction, int lane);
// Does what the `lds` and `tfe` bits ask for, once the load is done.
void finish_load(const VectorAccess& access, const Instruction& instruction);

// What buffer and flat instructions have in common. `locate` runs only if a lane is active.
template <auto kLocate>
void access_vector_memory(Wave& wave, const Instruction& instruction, Transfer transfer) {
  VectorAccess access(wave, instruction, transfer);
  if (access.lanes == 0) return;
  // A compare-and-swap's two arguments are one operand.
  if (transfer.intent == Intent::kAtomic)
    access.registers.second = access.registers.data + transfer.bytes / kDwordBytes;
  std::array<VectorRegister, kWidestLaneBytes / kDwordBytes> for_lds;
  if (instruction.memory.lds) access.registers.dst = for_lds.data();
  kLocate(access, instruction);
  if (instruction.memory.lds || instruction.memory.tfe) [[unlikely]]
    finish_load(access, instruction);
}

}  // namespace gcnsim::isa
