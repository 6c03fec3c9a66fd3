#pragma once

#include <span>

#include "isa/analysis/register_use.h"
#include "isa/execution/wave.h"

namespace gcnsim::sim {

// An instruction as a wave executed it.
struct PathStep {
  const isa::Instruction* instruction;
  isa::Mode mode;
};

// The registers that decide a loop's branches, addresses and stored values; a retry counter is not among them. If an
// iteration leaves them and memory unchanged, the wave loops for ever.
class LoopState {
 public:
  LoopState() = default;
  // `lap` is a path that ends at the instruction where it began.
  explicit LoopState(std::span<const PathStep> lap);

  bool is_same_in(const isa::Wave& one, const isa::Wave& other) const;

 private:
  void step_back(const PathStep& step);
  // Adds the other's registers, and returns whether any was new.
  bool include(const LoopState& other);

  isa::RegisterSet registers_;
  bool scc_ = false;
};

}  // namespace gcnsim::sim
