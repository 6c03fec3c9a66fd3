#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "sim/cu/issue_table.h"
#include "sim/sampling/load.h"
#include "sim/sampling/sliced_job.h"

namespace gcnsim::sim {

// A basic block. It ends with a branch or s_endpgm, or just before a barrier.
struct BasicBlock {
  enum class Exit : std::uint8_t { kFallsThrough, kBranch, kBarrier, kEnd };

  std::vector<const isa::Instruction*> executed;  // the few instructions that a walk cannot skip
  const isa::Instruction* after = nullptr;
  int instructions = 0;
  Exit exit = Exit::kFallsThrough;
  bool is_in_loop = false;
  std::optional<int> priority;  // set by its last s_setprio
  Load load;                    // the part that does not depend on addresses
};

// A sliced kernel's blocks, each made when a wave first reaches it.
class Blocks {
 public:
  // Which accesses to execute: only those in the slice, or all of them, to see their addresses.
  enum class Accesses : std::uint8_t { kSteering, kAll };

  // Thrown when a wave reaches code that the slice did not analyse.
  struct UnforeseenCode {};

  Blocks(const SlicedJob& sliced, Accesses accesses);

  // Throws UnforeseenCode.
  const BasicBlock& starting_at(const isa::Instruction* first) {
    std::unique_ptr<BasicBlock>& block = blocks_[first - code_.data()];
    if (block == nullptr) [[unlikely]]
      block = std::make_unique<BasicBlock>(make(first - code_.data()));
    return *block;
  }

 private:
  BasicBlock make(std::size_t first) const;
  bool is_executed(std::size_t index) const;
  Load load_of(std::size_t first, std::size_t end) const;

  const SlicedJob& sliced_;
  Accesses accesses_;
  std::span<const isa::Instruction> code_;
  std::vector<Step> steps_;
  double waves_per_simd_;
  std::vector<std::uint32_t> loops_above_;  // by instruction: the backward branches before it
  std::vector<bool> is_in_loop_;            // by instruction: whether a backward branch spans it
  std::vector<std::unique_ptr<BasicBlock>> blocks_;
};

}  // namespace gcnsim::sim
