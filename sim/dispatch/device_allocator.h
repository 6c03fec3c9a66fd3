#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "sim/dispatch/group_placer.h"
#include "sim/residency/cu_allocator.h"

namespace gcnsim::sim {

// Assigns each group a CU and SIMDs, and takes back what ended waves held. It does not model time.
class DeviceAllocator {
 public:
  DeviceAllocator(const Device& device, const Footprint& footprint);

  bool has_room() const {
    const bool capped = wave_cap_ != 0 && resident_waves_ != 0 && resident_waves_ + group_waves_ > wave_cap_;
    return cus_with_room_ > 0 && !capped && resident_waves_ + group_waves_ <= scratch_slots_;
  }

  struct Place {
    int cu = 0;
    std::array<std::uint8_t, kMostGroupWaves> simds{};  // by wave
  };
  Place take_group(int waves);
  void free_wave(int cu, int simd, bool is_last_of_group);

  // Allocates a wave's slot in scratch memory. The most recently freed slot is reused first.
  std::uint32_t take_slot();
  void free_slot(std::uint32_t slot) { free_slots_.push_back(slot); }
  // The lowest slot that no wave has had yet.
  std::uint32_t unused_slot() const { return slots_; }

 private:
  std::vector<CuAllocator> cus_;
  GroupPlacer placer_;
  int group_waves_;
  int wave_cap_;  // 0 if there is none
  int scratch_slots_;
  int cus_with_room_;
  int resident_waves_ = 0;
  std::uint32_t slots_ = 0;
  std::vector<std::uint32_t> free_slots_;
};

// For how long placing a group keeps the dispatcher busy.
inline Cycle dispatch_cycles(const Device& device, int waves) {
  return std::max(device.dispatch_group_cycles, device.dispatch_wave_cycles * waves);
}

}  // namespace gcnsim::sim
