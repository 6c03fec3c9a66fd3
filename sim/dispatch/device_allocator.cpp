#include "sim/dispatch/device_allocator.h"

namespace gcnsim::sim {

DeviceAllocator::DeviceAllocator(const Device& device, const AddressMap::Policy& policy)
    : device_(&device),
      cus_(device.cus, CuAllocator(device, policy)),
      wave_cap_(device.dispatch_wave_cap * device.cus) {}

DeviceAllocator::Tenant DeviceAllocator::add_tenant(const Footprint& footprint, std::span<const int> allowed_cus) {
  const Tenant tenant = std::ranges::find(tenants_, false, &std::optional<GroupPlacer>::has_value) - tenants_.begin();
  if (tenant == tenants_.size()) tenants_.emplace_back();
  tenants_[tenant].emplace(*device_, footprint, allowed_cus, cus_);
  return tenant;
}

void DeviceAllocator::update(int cu) {
  for (std::optional<GroupPlacer>& tenant : tenants_)
    if (tenant) tenant->update(cu, cus_[cu]);
}

DeviceAllocator::Place DeviceAllocator::take_group(int waves, Tenant tenant, Owner first, DeclaredCounts* counts) {
  const int cu = placer(tenant).choose_cu(waves, counts);
  const Place place{cu, cus_[cu].take_group(placer(tenant).footprint(), waves, first)};
  resident_waves_ += waves;
  update(cu);
  return place;
}

void DeviceAllocator::free_vgprs(int cu, int simd, Owner wave, int vgprs) {
  cus_[cu].free_vgprs(simd, wave, vgprs);
  update(cu);
}

void DeviceAllocator::free_wave(const Leaver& wave, Tenant tenant) {
  const Footprint& group = placer(tenant).footprint();
  cus_[wave.cu].free_wave(group, wave.simd, wave.number, wave.vgprs);
  if (wave.is_last_of_group) cus_[wave.cu].free_group(group, wave.first_of_group);
  placer(tenant).free_wave();
  --resident_waves_;
  update(wave.cu);
}

void DeviceAllocator::limit_groups(int cu, int most) {
  if (cus_[cu].limit_groups(most)) update(cu);
}

}  // namespace gcnsim::sim
