#pragma once

#include <cstdint>

#include "isa/instruction.h"
#include "sim/statistics.h"

namespace gcnsim::sim {

struct WaveId {
  std::uint64_t number;  // in order of dispatch
  int cu;
  int simd;
};

// A stretch of one wave's life, charged to one instruction and one reason. Each executed instruction has
// exactly one charge of Stall::kIssue, which starts in the cycle that it issued.
struct Charge {
  WaveId wave;
  const isa::Instruction& instruction;
  Stall reason;
  Cycle start;
  Cycle cycles;
};

// Sees a timed run in detail. One wave's charges come in order of time; different waves' do not.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void charged(const Charge& charge) = 0;
};

}  // namespace gcnsim::sim
