#pragma once

#include <bit>

#include "sim/policies/policy.h"

namespace gcnsim::sim {

// Serves waves in turn: the next younger than the last one served, or else the oldest.
class Rotation {
 public:
  int next(WaveSet ready, std::span<const std::uint64_t> numbers) {
    WaveSet later = ready;
    while (later != 0 && numbers[std::countr_zero(later)] < next_number_) later &= later - 1;
    const int wave = std::countr_zero(later != 0 ? later : ready);
    next_number_ = numbers[wave] + 1;
    return wave;
  }

 private:
  std::uint64_t next_number_ = 0;
};

}  // namespace gcnsim::sim
