#pragma once

#include <array>
#include <vector>

#include "isa/memory/access.h"
#include "sim/device/device.h"

namespace gcnsim::sim {

struct BankCycles {
  int total = 0;
  int conflicts = 0;  // the part of the total that a better layout would save
};

// Works out how long the LDS banks take for an access. As many lanes as there are banks go together,
// and take as many cycles as their busiest bank has distinct dwords. Atomics on one dword take turns too.
class LdsBanks {
 public:
  explicit LdsBanks(const Device& device);

  BankCycles cycles(const isa::MemoryAccess& access, bool atomic);

 private:
  // Moving every lane by the same number of dwords only renames the banks, and kernels use few
  // patterns, so most accesses have been seen before.
  struct Pattern {
    isa::Lanes<std::uint32_t> offsets{};
    isa::LaneMask lanes = 0;
    std::uint8_t bytes = 0;
    bool atomic = false;
    BankCycles cycles;
  };
  static constexpr int kPatternBits = 6;

  BankCycles count(const isa::MemoryAccess& access, bool atomic);

  int banks_;
  std::vector<Pattern> patterns_;
  std::vector<std::uint32_t> last_pass_;  // by dword: the pass of count() that last met it
  std::uint32_t pass_ = 0;
};

}  // namespace gcnsim::sim
