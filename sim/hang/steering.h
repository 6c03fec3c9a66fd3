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

// The part of a wave's state that decides where a loop goes, what it reads and what it stores. A count of tries is
// not part of it. While memory stands still, a wave that comes round with this part unchanged goes round for ever.
class Steering {
 public:
  Steering() = default;
  // `lap` ends where it began.
  explicit Steering(std::span<const PathStep> lap);

  bool is_same_in(const isa::Wave& one, const isa::Wave& other) const;

 private:
  void step_back(const PathStep& step);
  // Returns whether anything was new.
  bool include(const Steering& other);

  isa::RegisterSet registers_;
  bool scc_ = false;
};

}  // namespace gcnsim::sim
