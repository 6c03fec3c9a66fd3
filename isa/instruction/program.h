#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "isa/instruction/instruction.h"

namespace gcnsim::isa {

// Machine code, decoded once. It is immutable and independent of where it is loaded, so simulations
// on several threads can share it.
class Program {
 public:
  // Bytes between two sections of code, which are not decoded.
  struct Gap {
    std::uint32_t begin;
    std::uint32_t end;
  };

  // `entries` are offsets known to start an instruction; decoding restarts there, past any data. `gaps` are in order.
  Program(const Target& target, std::span<const std::byte> code, std::span<const std::uint32_t> entries = {},
          HostPath path = best_host_path(), std::span<const Gap> gaps = {});

  const Target& target() const { return *target_; }
  std::span<const std::byte> code() const { return code_; }
  std::uint32_t code_bytes() const { return static_cast<std::uint32_t>(code_.size()); }
  // The highest Instruction::sgprs_needed in the program.
  int sgprs_needed() const { return sgprs_needed_; }

  // In address order. The last is a sentinel that faults, so that a wave cannot run off the end.
  std::span<const Instruction> instructions() const { return instructions_; }
  // Null unless an instruction starts at `offset`.
  const Instruction* at(std::uint64_t offset) const;
  // One of this program's instructions, as llvm-mc accepts it.
  std::string text(const Instruction& instruction) const;

  // A copy of the program in which each instruction has the handler that `choose` returns for it.
  Program with_handlers(const std::function<Handler(const Instruction&)>& choose) const;

 private:
  const Target* target_;
  std::vector<std::byte> code_;
  std::vector<Instruction> instructions_;
  std::vector<std::uint32_t> index_by_dword_;
  int sgprs_needed_ = 0;
};

}  // namespace gcnsim::isa
