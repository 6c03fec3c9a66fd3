#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/hang/residents.h"
#include "sim/modes/job.h"

namespace gcnsim::sim {

// Copies of a group's waves, which run on while the rest of the device stands still. Whatever they store is undone.
class Rehearsal {
 public:
  Rehearsal(const Job& job, const ResidentGroup& group);
  Rehearsal(const Rehearsal&) = delete;
  Rehearsal& operator=(const Rehearsal&) = delete;

  // In the group's order.
  std::span<WaveContext> waves() { return waves_; }

  // Executes the wave's next instruction and returns true, unless that faults, ends the wave, reads a clock or
  // leaves anything different in memory, LDS or GDS. After false, the rehearsal is of no more use.
  bool step_without_effect(isa::Wave& wave);
  const isa::MemoryAccess& latest_access() const { return machine_.access; }

  // Whether the group comes to its end within this many instructions. Throws Fault if it faults on the way.
  bool finishes_within(std::uint64_t instructions, Cycle now);

 private:
  void prepare_for(const isa::Instruction& instruction);
  bool has_changed_anything() const;
  // Returns the instructions that it executed.
  std::uint64_t run_slice(WaveContext& context, Cycle now);

  Job job_;
  const ResidentGroup& group_;
  isa::Machine machine_;
  std::vector<std::byte> lds_;
  std::vector<std::byte> gds_;
  std::vector<WaveContext> waves_;
  std::optional<isa::AddressSpace::Trial> trial_;
};

}  // namespace gcnsim::sim
