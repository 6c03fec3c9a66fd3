#pragma once

#include <vector>

#include "sim/device/device.h"

namespace gcnsim::sim {

// Stands for a time that depends on an answer from L2, and so is not known before the window's end. It is later than
// any real one.
inline constexpr Cycle kUnanswered = Cycle{1} << 54;

// When a shared unit started on an instruction, which frees its place in the queue, and when it finished.
struct Service {
  Cycle start;
  Cycle done;
};

// A first-in, first-out buffer of fixed size. It stores only times, not entries.
class BoundedQueue {
 public:
  explicit BoundedQueue(int entries) : leaves_at_(entries), size_(entries) {}

  Cycle room_at() const { return leaves_at_[next_]; }

  void push(Cycle leaves_at) {
    leaves_at_[next_] = leaves_at;
    next_ = after(next_);
  }

  // For a queue all of whose entries are pushed with kUnanswered, and get their times later, in the same order.
  void settle(Cycle leaves_at) {
    leaves_at_[unsettled_] = leaves_at;
    unsettled_ = after(unsettled_);
  }

 private:
  int after(int index) const { return index + 1 == size_ ? 0 : index + 1; }

  std::vector<Cycle> leaves_at_;
  int size_;
  int next_ = 0;
  int unsettled_ = 0;
};

}  // namespace gcnsim::sim
