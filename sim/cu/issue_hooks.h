#pragma once

#include "sim/cu/launch_context.h"
#include "sim/policies/register_file.h"

namespace gcnsim::sim {

// All that follows an instruction's issue on one SIMD only where a policy or an observer asks for it: the model of the
// register file, the early release of registers, and the event.
class IssueHooks {
 public:
  struct Delay {
    Cycle conflict = 0;
    Cycle latency = 0;
  };

  explicit IssueHooks(DeviceContext& device);

  bool are_in_use() const { return are_in_use_; }
  void arrived(const Wavefront& wave) const;
  // For the instruction at `wave.step`. It counts its register traffic.
  Delay issued(Wavefront& wave, Cycle now) const;

 private:
  Delay access_registers(const Wavefront& wave, const isa::Instruction& instruction, Cycle now) const;
  void release_registers(Wavefront& wave, const isa::Instruction& instruction, Cycle now) const;

  DeviceContext& device_;
  Chosen<RegisterFilePolicy> register_file_;
  bool releases_early_;
  bool are_in_use_;
};

}  // namespace gcnsim::sim
