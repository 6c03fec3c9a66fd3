#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "sim/cu/wait_counter.h"

namespace gcnsim::sim {

// Which instruction each of a wave's unfinished accesses came from. Only an observed run keeps this.
class PendingAccesses {
 public:
  void clear() { accesses_.clear(); }

  [[gnu::noinline]] void add(Completion completion, std::size_t instruction, Cycle now) {
    const auto is_unfinished = [&](const Access& access) { return access.completion.time > now; };
    accesses_.erase(accesses_.begin(), std::ranges::find_if(accesses_, is_unfinished));
    accesses_.push_back({completion, instruction});
  }

  // The instruction behind a future completion from a WaitCounter. If several match, the first to have issued.
  std::size_t instruction_of(Completion completion) const {
    const auto matches = [&](const Access& access) { return access.completion == completion; };
    return std::ranges::find_if(accesses_, matches)->instruction;
  }

 private:
  struct Access {
    Completion completion;
    std::size_t instruction;  // its index in the program
  };

  std::vector<Access> accesses_;
};

}  // namespace gcnsim::sim
