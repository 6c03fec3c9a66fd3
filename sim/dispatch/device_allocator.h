#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "sim/dispatch/group_placer.h"
#include "sim/residency/cu_allocator.h"

namespace gcnsim::sim {

// Assigns the groups of any number of launches their CUs and SIMDs, and takes back what ended waves held. It does not
// model time.
class DeviceAllocator {
 public:
  // A launch that is being placed. A launch that has the device to itself is 0.
  using Tenant = std::size_t;
  using Owner = CuAllocator::Owner;
  struct Place {
    int cu = 0;
    CuAllocator::Simds simds{};
  };
  // A wave that has ended. The numbers matter only where addresses are tracked.
  struct Leaver {
    int cu;
    int simd;
    int vgprs;  // that it still holds
    bool is_last_of_group;
    Owner number = 0;
    Owner first_of_group = 0;
  };

  DeviceAllocator(const Device& device, const AddressMap::Policy& policy);
  // With one launch, on all CUs.
  DeviceAllocator(const Device& device, const Footprint& footprint) : DeviceAllocator(device, nullptr) {
    add_tenant(footprint, {});
  }

  Tenant add_tenant(const Footprint& footprint, std::span<const int> allowed_cus);
  // Its waves must all have been freed.
  void remove_tenant(Tenant tenant) { tenants_[tenant].reset(); }
  GroupPlacer& placer(Tenant tenant = 0) { return *tenants_[tenant]; }
  const GroupPlacer& placer(Tenant tenant = 0) const { return *tenants_[tenant]; }
  const CuAllocator& cu(int number) const { return cus_[number]; }

  bool has_room(Tenant tenant = 0) const {
    const int wanted = resident_waves_ + placer(tenant).footprint().waves;
    return placer(tenant).has_room() && (wave_cap_ == 0 || resident_waves_ == 0 || wanted <= wave_cap_);
  }
  // Its waves are numbered from `first`.
  Place take_group(int waves, Tenant tenant = 0, Owner first = 0, DeclaredCounts* counts = nullptr);
  // For how long the group that was just placed holds up the next. Dies work side by side, so only a round takes time.
  Cycle dispatch_cycles(int waves, Tenant tenant = 0) const {
    if (!placer(tenant).starts_a_round()) return 0;
    return std::max(device_->dispatch_group_cycles, device_->dispatch_wave_cycles * waves);
  }
  void free_vgprs(int cu, int simd, Owner wave, int vgprs);
  void free_wave(const Leaver& wave, Tenant tenant = 0);
  void limit_groups(int cu, int most);

 private:
  void update(int cu);

  const Device* device_;
  std::vector<CuAllocator> cus_;
  std::vector<std::optional<GroupPlacer>> tenants_;
  int wave_cap_;  // 0 if there is none
  int resident_waves_ = 0;
};

}  // namespace gcnsim::sim
