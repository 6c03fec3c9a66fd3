#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "isa/analysis/register_use.h"
#include "isa/instruction/opcode.h"
#include "sim/check/findings.h"

namespace gcnsim::sim {

// Finds missing s_waitcnt instructions. It tracks a wave's accesses that might still be in flight, however long ago
// they began: only an s_waitcnt, or a full counter, proves that one has finished.
class OutstandingAccesses {
 public:
  OutstandingAccesses(isa::Generation generation, Findings& findings);

  void clear();

  // Reports the instruction if it is about to use a register of an access in flight.
  void check(const WaveContext& wave, const isa::Instruction& instruction, const isa::RegisterUse& use);
  // Records the wave's `number`th instruction, which has just executed.
  void note(const isa::Wave& wave, const isa::Instruction& instruction, std::uint64_t number);

  // The instruction number of the oldest access in flight that touches LDS.
  std::optional<std::uint64_t> oldest_in_lds() const;

 private:
  // Accesses finish in order within a queue, except in kUnordered: scalar ones, and FLAT ones to LDS.
  // kReadOut is for data that an access has yet to fetch from its registers.
  enum class Queue : std::uint8_t { kVectorMemory, kLds, kGds, kUnordered, kReadOut };
  static constexpr std::size_t kQueues = 5;

  struct Access {
    const isa::Instruction* instruction;
    isa::RegisterSet registers;
    Queue queue;
    std::uint64_t position;  // in its queue, from 1
    std::optional<std::uint64_t> number_if_lds;
  };

  static Queue usual_queue(const isa::Instruction& instruction);
  static int limit_for(Queue queue, isa::WaitCounts limits);
  std::uint64_t followers(const Access& access) const;
  void add(Queue queue, const isa::Instruction& instruction, const isa::RegisterSet& registers,
           std::optional<std::uint64_t> number_if_lds = {});
  void wait(isa::WaitCounts limits);
  std::string explain(const WaveContext& wave, const isa::Instruction& instruction, const Access& access,
                      const isa::Operand& shared, bool is_read) const;

  Findings& findings_;
  isa::WaitCounts capacity_;
  std::array<std::uint64_t, kQueues> issued_{};
  std::vector<Access> accesses_;
  isa::RegisterSet busy_;  // includes the registers of all of `accesses_`
};

}  // namespace gcnsim::sim
