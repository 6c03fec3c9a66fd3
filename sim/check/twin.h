#pragma once

#include <string_view>
#include <vector>

#include "sim/check/findings.h"
#include "sim/check/origins.h"

namespace gcnsim::sim {

// What the twins of a group's waves share.
struct TwinGroup {
  void start(std::size_t lds_bytes);

  std::vector<std::byte> lds;
  MemoryOrigins lds_origins;
};

// A second copy of a wave, which runs in step with it but starts with other garbage in its registers, LDS and scratch.
//
// Compiled code often reads what nothing wrote, and then throws it away: it spills a half-filled vector, or masks off
// half of a lane mask. There a read is a defect only when the two waves come to differ in what the world would see:
// an address, a branch, the active lanes, or a value stored to memory.
class Twin {
 public:
  // `setup` has scratch memory of its own.
  Twin(const WaveSetup& setup, Author author, Findings& findings)
      : setup_(setup), author_(author), findings_(findings) {}

  void start(WaveContext& wave, TwinGroup& group);
  // Executes the next instruction of both. The machine's record is then the real wave's.
  void step(const isa::RegisterUse& use);

 private:
  bool try_step_twin();
  void step_in_registers(const isa::RegisterUse& use);
  void spoil_result();
  void step_in_memory(const isa::RegisterUse& use);
  void copy_from_real(const isa::Operand& one, isa::LaneMask lanes);
  void copy_lds_from_real(isa::LaneMask lanes);
  void require_same(const isa::Operand& operand, isa::LaneMask lanes, std::string_view consequence);
  void check_stored_value(isa::LaneMask lanes);
  void report(Defect defect, const Origin& origin, std::string_view consequence, isa::LaneMask lanes);

  const WaveSetup& setup_;
  Author author_;
  Findings& findings_;
  WavePair pair_;
  Origins origins_;
};

}  // namespace gcnsim::sim
