#pragma once

#include <array>
#include <cstdint>

#include "sim/launch/statistics.h"
#include "sim/memory/bounded_queue.h"

namespace gcnsim::sim {

// When an access finishes, and the stall reason charged for waiting on it.
struct Completion {
  Cycle time = 0;
  Stall reason = Stall::kIssue;

  bool operator==(const Completion&) const = default;
};

// vmcnt or lgkmcnt. An access's completion is known when it issues or at the end of that window, so a wait is a
// look-up. Accesses retire in order. Scalar loads need not, but code can then only wait for all of them.
template <unsigned kCapacity>
class WaitCounter {
 public:
  void clear() { issued_ = unanswered_ = 0; }

  // No earlier access may be unanswered.
  void add(Completion completion, Cycle now) {
    // Restarts the ring when it is empty, so that the host caches only a small part of it.
    if (issued_ != 0 && at_most(0).time <= now) issued_ = 0;
    record(issued_++, completion);
  }

  // For an access that awaits L2. They are settled in the order in which they were added.
  void add_unanswered(Stall reason, Cycle now) {
    add({kUnanswered, reason}, now);
    ++unanswered_;
  }
  void settle(Completion completion) { record(issued_ - unanswered_--, completion); }
  bool has_unanswered() const { return unanswered_ != 0; }
  Completion latest_known() const { return at_most(unanswered_); }

  // The completion after which at most `outstanding` accesses are left. Its time may be kUnanswered.
  Completion at_most(unsigned outstanding) const {
    return issued_ > outstanding ? entry(issued_ - 1 - outstanding) : Completion{};
  }

  int outstanding(Cycle now) const {
    unsigned count = 0;
    while (count < kCapacity && at_most(count).time > now) ++count;
    return static_cast<int>(count);
  }

 private:
  static constexpr int kReasonBits = 8;

  Completion entry(std::uint32_t number) const {
    const std::int64_t packed = ring_[number % kCapacity];
    return {packed >> kReasonBits, static_cast<Stall>(packed & ((1 << kReasonBits) - 1))};
  }

  void record(std::uint32_t number, Completion completion) {
    const bool follows = number != 0 && entry(number - 1).time > completion.time;
    ring_[number % kCapacity] = follows ? ring_[(number - 1) % kCapacity]
                                        : completion.time << kReasonBits | static_cast<int>(completion.reason);
  }

  std::uint32_t issued_ = 0;
  std::uint32_t unanswered_ = 0;
  std::array<std::int64_t, kCapacity> ring_{};  // packed by hand, as storing bit fields would read them first
};

}  // namespace gcnsim::sim
