#pragma once

#include <array>
#include <vector>

#include "isa/instruction/access.h"
#include "sim/device/device.h"

namespace gcnsim::sim {

struct BankCycles {
  int total = 0;
  int conflicts = 0;  // the part of the total that a better layout would save
};

// Counts the cycles of an LDS access. Lanes are served in sets of as many as there are banks, and a set takes a cycle
// for each distinct dword in its busiest bank. Atomics on one dword are also served one at a time, and so
// on CDNA are the lanes of a wide access that is misaligned.
class LdsBanks {
 public:
  explicit LdsBanks(const Device& device);

  BankCycles cycles(const isa::MemoryAccess& access, bool atomic) {
    BankCycles result;
    on_this_host_(*this, access, atomic, result);
    return result;
  }

 private:
  // A cached result. Shifting every lane by the same number of dwords changes no conflict, and kernels use few
  // patterns, so most accesses hit this cache.
  struct Pattern {
    isa::Lanes<std::uint32_t> offsets{};
    isa::LaneMask lanes = 0;
    std::uint8_t bytes = 0;
    bool atomic = false;
    BankCycles cycles;
  };
  static constexpr int kPatternBits = 6;

  BankCycles look_up(const isa::MemoryAccess& access, bool atomic);
  BankCycles count(const isa::MemoryAccess& access, bool atomic);

  void (*on_this_host_)(LdsBanks&, const isa::MemoryAccess&, bool, BankCycles&);  // look_up()
  int banks_;
  bool serialises_misaligned_;
  std::vector<Pattern> patterns_;
  std::vector<std::uint32_t> last_pass_;  // by dword: the pass of count() that last met it
  std::uint32_t pass_ = 0;
};

}  // namespace gcnsim::sim
