#pragma once

#include <vector>

#include "sim/device/device.h"

namespace gcnsim::sim {

// When a shared unit started on an instruction, which frees its place in the queue, and when it finished.
struct Service {
  Cycle start;
  Cycle done;
};

// A first-in, first-out buffer of fixed size. It stores only times, not entries.
class BoundedQueue {
 public:
  explicit BoundedQueue(int entries) : leaves_at_(entries) {}

  Cycle room_at() const { return leaves_at_[oldest_]; }

  void push(Cycle leaves_at) {
    leaves_at_[oldest_] = leaves_at;
    oldest_ = oldest_ + 1 == leaves_at_.size() ? 0 : oldest_ + 1;
  }

 private:
  std::vector<Cycle> leaves_at_;
  std::size_t oldest_ = 0;
};

}  // namespace gcnsim::sim
