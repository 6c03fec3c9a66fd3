#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "sim/policies/registry.h"
#include "sim/policies/unit.h"

namespace gcnsim::sim {

// A VGPR's number in its wave, or 256 plus an AGPR's.
using Register = std::uint16_t;

// The vector registers of an instruction that is issuing. Each list is in ascending order.
struct Operands {
  int slot;  // of its wave, on the SIMD
  Unit unit;
  Cycle now;
  Cycle cycles;  // for which it holds its wave anyway
  std::span<const Register> reads;
  std::span<const Register> writes;
  std::span<const Register> last_reads;  // those of `reads` whose value nothing reads again
};

// Where an instruction's operands came from and went, in whole registers of 64 lanes.
struct RegisterTraffic {
  int file_reads = 0;
  int file_writes = 0;  // with what the cache writes back
  int cache_reads = 0;
  int cache_writes = 0;
  Cycle conflict = 0;  // holds the wave, and the vector ALU if the instruction is for that
  Cycle latency = 0;   // holds only the wave
};

// Models a SIMD's vector register file. Each SIMD has its own instance.
class RegisterFilePolicy : public Policy {
 public:
  static constexpr std::string_view kDecision = "register-file";

  // Called, in order of time, for each instruction that has vector operands. Every operand must be read from, or
  // written to, one of the two levels, and neither delay may pass policy.hold_limit.
  virtual RegisterTraffic access(const Operands& operands) = 0;
  // A new wave has taken this slot.
  virtual void arrived(int /*slot*/) {}
};

}  // namespace gcnsim::sim
