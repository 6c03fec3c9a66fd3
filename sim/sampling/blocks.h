#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "sim/cu/issue_table.h"
#include "sim/sampling/load.h"
#include "sim/sampling/sliced_job.h"

namespace gcnsim::sim {

// Straight code, up to and with a branch or s_endpgm, or up to a barrier.
struct Block {
  enum class Exit : std::uint8_t { kFallsThrough, kBranch, kBarrier, kEnd };

  std::vector<const isa::Instruction*> executed;  // the few that a walk cannot pass over
  const isa::Instruction* after = nullptr;
  int instructions = 0;
  Exit exit = Exit::kFallsThrough;
  std::optional<int> priority;  // that it sets
  Load load;                    // as far as it does not depend on addresses
};

// A sliced kernel's blocks, each made when a wave first reaches it.
class Blocks {
 public:
  // Whether accesses that steer nothing are executed, for their addresses.
  enum class Accesses : std::uint8_t { kSteering, kAll };

  // A wave has gone where the slice says nothing of.
  struct UnforeseenCode {};

  Blocks(const SlicedJob& sliced, Accesses accesses);

  // Throws UnforeseenCode.
  const Block& starting_at(const isa::Instruction* first) {
    std::unique_ptr<Block>& block = blocks_[first - code_.data()];
    if (block == nullptr) [[unlikely]]
      block = std::make_unique<Block>(make(first - code_.data()));
    return *block;
  }

 private:
  Block make(std::size_t first) const;
  bool is_executed(std::size_t index) const;
  Load load_of(std::size_t first, std::size_t end) const;

  const SlicedJob& sliced_;
  Accesses accesses_;
  std::span<const isa::Instruction> code_;
  std::vector<Step> steps_;
  double waves_per_simd_;
  std::vector<std::uint32_t> loops_above_;  // by instruction
  std::vector<std::unique_ptr<Block>> blocks_;
};

}  // namespace gcnsim::sim
