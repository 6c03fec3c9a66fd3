#pragma once

#include <cstddef>
#include <set>
#include <vector>

#include "isa/program.h"

namespace gcnsim::isa {

// The instructions of a kernel that steer it: those that feed a branch, EXEC or an address. Run alone, they take the
// same paths and touch the same addresses as the whole kernel.
//
// The code does not show which store a load reads. So a store steers only if it is named, which is for whoever sees
// a steering load read its bytes.
class Slice {
 public:
  // Instructions are known by their index in the program.
  Slice(const Program& program, const Instruction& entry, int allocated_vgprs,
        const std::set<std::size_t>& stores = {});

  // Of a memory instruction, whether its data does. Its address always counts.
  bool steers(std::size_t instruction) const { return steers_[instruction]; }
  bool scc_steers_after(std::size_t instruction) const { return scc_steers_[instruction]; }
  // Whether the code could not be followed, so that all of it counts.
  bool is_whole() const { return is_whole_; }
  // An instruction that steers by the time, or by where the wave runs. Null if there is none.
  const Instruction* reads_the_hardware() const { return reads_the_hardware_; }

  // The same code, in which the other ALU instructions do nothing and the other accesses move no data.
  Program program() const;

 private:
  const Program* program_;
  std::vector<bool> steers_;
  std::vector<bool> scc_steers_;
  bool is_whole_ = false;
  const Instruction* reads_the_hardware_ = nullptr;
};

// Checks and records where a vector memory or LDS instruction would go, and changes nothing.
void locate_access(Wave& wave, const Instruction& instruction);

}  // namespace gcnsim::isa
