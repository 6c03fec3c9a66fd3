#pragma once

#include <array>
#include <cstdint>

#include "sim/launch/statistics.h"

namespace gcnsim::sim {

// When an access finishes, and the stall reason charged for waiting on it.
struct Completion {
  Cycle time : 56 = 0;
  Stall reason : 8 = Stall::kIssue;

  bool operator==(const Completion&) const = default;
};

// vmcnt or lgkmcnt. An access's completion is known when it issues, so a wait is a look-up.
// Accesses retire in order. Scalar loads need not, but code can then only wait for all of them.
template <unsigned kCapacity>
class WaitCounter {
 public:
  void clear() { issued_ = 0; }

  void add(Completion completion, Cycle now) {
    if (issued_ != 0) {
      const Completion latest = at_most(0);
      if (latest.time > completion.time) completion = latest;
      // Restarts the ring when it is empty, so that the host caches only a small part of it.
      if (latest.time <= now) issued_ = 0;
    }
    ring_[issued_++ % kCapacity] = completion;
  }

  // The completion after which at most `outstanding` accesses are left.
  Completion at_most(unsigned outstanding) const {
    return issued_ > outstanding ? ring_[(issued_ - 1 - outstanding) % kCapacity] : Completion{};
  }

  int outstanding(Cycle now) const {
    unsigned count = 0;
    while (count < kCapacity && at_most(count).time > now) ++count;
    return static_cast<int>(count);
  }

 private:
  std::uint64_t issued_ = 0;
  std::array<Completion, kCapacity> ring_;
};

}  // namespace gcnsim::sim
