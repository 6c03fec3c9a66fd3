#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "isa/execution/global_wave_sync.h"
#include "isa/host/float_mode.h"
#include "isa/instruction/access.h"
#include "isa/instruction/instruction.h"
#include "isa/lanes.h"

namespace gcnsim::isa {

class AccessMarks;
class AddressSpace;
class HostService;
class Program;

// What the waves of one launch share, on one host thread.
struct Machine {
  AddressSpace& memory;
  const Program& program;
  Address code_base = 0;  // where the program's offset 0 is loaded
  std::span<std::byte> gds;
  std::uint64_t shader_clock = 0;        // for s_memtime; the simulator sets both before such an instruction
  std::uint64_t real_time = 0;           // for s_memrealtime
  bool record_accesses = false;          // whether memory instructions fill `access`
  bool moves_data = true;                // if false, vector accesses are only checked and recorded
  std::uint32_t lds_bytes = UINT32_MAX;  // what a group asked for, before its allocation was rounded up
  bool lds_loss_faults = false;          // if false, a store past the allocation is dropped, as on hardware
  HostFloatMode float_mode;
  MemoryAccess access;
  HostService* host = nullptr;  // answers s_sendmsg's interrupt; null if the kernel cannot call the host
  GlobalWaveSync global_sync;
  AccessMarks* marks = nullptr;  // null unless other host threads run waves of the launch too
};

// The MODE register.
struct Mode {
  std::uint32_t bits = 0;

  FloatMode f32() const { return {Rounding(bits & 3), Denormals(bits >> 4 & 3)}; }
  FloatMode f64_f16() const { return {Rounding(bits >> 2 & 3), Denormals(bits >> 6 & 3)}; }
  bool dx10_clamp() const { return (bits >> 8 & 1) != 0; }
  bool ieee() const { return (bits >> 9 & 1) != 0; }
  bool fp16_overflow_clamps() const { return (bits >> 23 & 1) != 0; }
  bool indexes_vgprs() const { return (bits >> 27 & 1) != 0; }
  bool skips_vector() const { return (bits >> 28 & 1) != 0; }
};

// Where a wave runs, as s_getreg reports it.
struct Placement {
  std::uint16_t cu = 0;  // within its shader engine
  std::uint8_t engine = 0;
  std::uint8_t simd = 0;
  std::uint8_t slot = 0;
  std::uint8_t die = 0;
};

// A wavefront's architectural state. Whoever runs the wave owns the storage behind the spans.
struct Wave {
  const Instruction* next = nullptr;  // the program counter
  Machine* machine = nullptr;
  // By operand code, VectorAllocation::extent() long. In a wave with AGPRs, those from `vgpr_limit` to a0 are unused.
  std::span<VectorRegister> vgpr;
  // Lets step() get by with one test, which an instruction that names an AGPR always fails. It is the number of VGPRs;
  // 0 under VGPR indexing or VSKIP; or -1 if `checks_sgprs`.
  std::int32_t direct_vgprs = 0;
  std::uint16_t vgpr_limit = kVgprs;
  bool scc = false;
  std::uint8_t allocated_sgprs = kScalarRegisters;
  bool checks_sgprs = false;  // the kernel names an SGPR beyond its allocation somewhere
  bool has_stack = false;     // its scratch includes a stack whose depth the compiler could not bound
  Mode mode;
  std::span<std::byte> lds;
  Address scratch_base = 0;         // this wave's own part of the launch's scratch memory
  std::uint32_t scratch_bytes = 0;  // for all 64 lanes
  Placement placement;
  std::uint32_t trap_status = 0;                       // TRAPSTS, which only s_setreg changes
  std::array<std::uint32_t, kScalarRegisters> sgpr{};  // by operand code, VCC, M0 and EXEC among them
  GlobalSyncTicket global_ticket;

  std::uint64_t pair(int index) const {
    std::uint64_t value = 0;
    std::memcpy(&value, &sgpr[index], sizeof value);
    return value;
  }
  void set_pair(int index, std::uint64_t value) { std::memcpy(&sgpr[index], &value, sizeof value); }
  LaneMask exec() const { return pair(kExec); }

  VectorAllocation vector_allocation() const {
    const auto extent = static_cast<int>(vgpr.size());
    return {std::min<int>(extent, vgpr_limit), std::max(extent - kFirstAgpr, 0)};
  }

  // Call after `vgpr`, `vgpr_limit` and `checks_sgprs` are set.
  void set_mode(Mode value) {
    mode = value;
    direct_vgprs = mode.indexes_vgprs() || mode.skips_vector() ? 0 : vector_allocation().vgprs;
    if (checks_sgprs) direct_vgprs = -1;
  }
};

// Applies VGPR indexing and VSKIP, and faults on a register beyond the wave's allocation.
void step_indirectly(Wave& wave, const Instruction& instruction);

// Executes the wave's next instruction.
inline void step(Wave& wave) {
  const Instruction& instruction = *wave.next++;
  if (instruction.vgprs_needed > wave.direct_vgprs) [[unlikely]] {
    step_indirectly(wave, instruction);
  } else {
    instruction.run(wave, instruction);
  }
}

}  // namespace gcnsim::isa
