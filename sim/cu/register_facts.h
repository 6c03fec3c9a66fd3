#pragma once

#include <unordered_map>
#include <vector>

#include "isa/analysis/register_use.h"
#include "sim/launch/launch.h"
#include "sim/policies/register_file.h"

namespace gcnsim::sim {

// What policies are told about the vector registers of a kernel's instructions. The kernel is analysed on first use.
class RegisterFacts {
 public:
  struct Facts {
    std::vector<Register> reads;
    std::vector<Register> writes;
    std::vector<Register> last_reads;
    int live;
    int needed;  // the most that are live at this instruction, or at any that can follow it
  };

  explicit RegisterFacts(const Launch& launch) : launch_(launch) {}

  // In a kernel with a jump that cannot be followed, every register counts as live throughout.
  const Facts& of(const isa::Instruction& instruction);

 private:
  void analyse();

  const Launch& launch_;
  bool is_analysed_ = false;
  std::unordered_map<const isa::Instruction*, Facts> facts_;
};

}  // namespace gcnsim::sim
