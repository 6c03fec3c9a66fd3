#include "sim/dispatch/device_allocator.h"

namespace gcnsim::sim {

DeviceAllocator::DeviceAllocator(const Device& device, const Footprint& footprint)
    : cus_(device.cus, CuAllocator(device, footprint)),
      placer_(device),
      group_waves_(footprint.waves),
      wave_cap_(device.dispatch_wave_cap * device.cus),
      scratch_slots_(scratch_slots(device, footprint)),
      cus_with_room_(device.cus) {}

DeviceAllocator::Place DeviceAllocator::take_group(int waves) {
  Place place{.cu = placer_.choose(cus_)};
  CuAllocator& cu = cus_[place.cu];
  cu.take_group();
  for (int wave = 0; wave < waves; ++wave) place.simds[wave] = static_cast<std::uint8_t>(cu.take_wave());
  resident_waves_ += waves;
  if (!cu.has_room()) --cus_with_room_;
  return place;
}

std::uint32_t DeviceAllocator::take_slot() {
  if (free_slots_.empty()) return slots_++;
  const std::uint32_t slot = free_slots_.back();
  free_slots_.pop_back();
  return slot;
}

void DeviceAllocator::free_wave(int cu, int simd, bool is_last_of_group) {
  CuAllocator& allocator = cus_[cu];
  const bool had_room = allocator.has_room();
  allocator.free_wave(simd);
  if (is_last_of_group) allocator.free_group();
  --resident_waves_;
  if (!had_room && allocator.has_room()) ++cus_with_room_;
}

}  // namespace gcnsim::sim
