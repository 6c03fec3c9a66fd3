#pragma once

#include <vector>

#include "sim/residency/occupancy.h"

namespace gcnsim::sim {

// Hands out one CU's wave slots, registers, LDS and barriers to the groups of one launch. These are
// all the same size, so nothing fragments and counting is exact.
class CuAllocator {
 public:
  CuAllocator(const Device& device, const Footprint& footprint);

  bool has_room() const { return free_waves_ >= group_waves_ && groups_ < max_groups_; }
  // The resources that have no room for another group.
  std::vector<Limiter> exhausted() const;
  int free_waves() const { return free_waves_; }
  int max_waves() const { return waves_per_simd_ * static_cast<int>(waves_.size()); }

  // A group takes its LDS and barrier, then a slot for each wave. They are freed separately.
  void take_group() { ++groups_; }
  int take_wave();  // returns the SIMD
  void free_wave(int simd);
  void free_group() { --groups_; }

 private:
  int group_waves_;
  int waves_by_slots_;  // on one SIMD
  int waves_by_vgprs_;
  int waves_by_sgprs_;
  int waves_per_simd_;
  int groups_by_barriers_;
  int groups_by_lds_;
  int max_groups_;

  std::vector<int> waves_;  // by SIMD
  int free_waves_;
  int groups_ = 0;
  std::size_t next_simd_ = 0;
};

}  // namespace gcnsim::sim
