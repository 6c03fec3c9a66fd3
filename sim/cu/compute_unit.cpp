#include "sim/cu/compute_unit.h"

#include <algorithm>

namespace gcnsim::sim {

ComputeUnit::ComputeUnit(DeviceContext& device, int cu, CuCluster& cluster)
    : units_{ScalarMemoryUnit(device.device, cluster.scalar_cache, device.l2_for(cu)),
             VectorMemoryUnit(device.device, device.l2_for(cu), device.observers), LdsUnit(device.device)} {
  simds_.reserve(device.device.cu_simds);
  for (int number = 0; number < device.device.cu_simds; ++number)
    simds_.emplace_back(device, cu, number, units_, cluster.icache);
}

void ComputeUnit::invalidate_data_caches() {
  units_.vector_memory.l1().invalidate_all();
  units_.scalar_memory.invalidate(0);
}

void ComputeUnit::run_skipping_idle_time(Cycle end) {
  for (;;) {
    Cycle now = kNever;
    for (const Simd& simd : simds_) now = std::min(now, simd.next_turn());
    if (now >= end) return;
    simd_with_turn(now).take_turn(now);
  }
}

void ComputeUnit::run_every_cycle(Cycle begin, Cycle end) {
  for (Cycle now = begin; now < end; ++now) simd_with_turn(now).take_turn(now);
}

ComputeUnits::ComputeUnits(DeviceContext& device)
    : device_(device), clusters_(divide_up(device.device.cus, device.device.icache_cus)), cus_(device.device.cus) {}

CuActivity ComputeUnits::activity_of(int cu, Cycle now) const {
  CuActivity activity{.cu = cu, .now = now};
  if (cus_[cu] == nullptr) return activity;
  for (const Simd& simd : cus_[cu]->simds()) {
    for (const Wavefront* wave : simd.waves()) {
      const bool is_due = wave->time < now + device_.device.cu_simds;
      const Stall stall = open_stall(*wave);
      ++activity.waves;
      if (is_due ? stall == Stall::kMemoryBusy : wave->vm.at_most(0).time > now) {
        ++activity.waves_waiting;
      } else if (is_due && stall != Stall::kBarrier && stall != Stall::kFetch) {
        ++activity.ready_waves;
      }
    }
  }
  return activity;
}

void ComputeUnits::invalidate_data_caches(std::span<const int> cus) {
  for (int cu = 0; cu < std::ssize(cus_); ++cu)
    if (cus_[cu] != nullptr && (cus.empty() || std::ranges::binary_search(cus, cu))) cus_[cu]->invalidate_data_caches();
}

ComputeUnit& ComputeUnits::at(int cu) {
  if (cus_[cu] != nullptr) return *cus_[cu];
  std::unique_ptr<CuCluster>& cluster = clusters_[cu / device_.device.icache_cus];
  if (cluster == nullptr) cluster = std::make_unique<CuCluster>(device_.device, device_.observers);
  cus_[cu] = std::make_unique<ComputeUnit>(device_, cu, *cluster);
  const auto earlier = std::count_if(cus_.begin(), cus_.begin() + cu, [](const auto& one) { return one != nullptr; });
  return **in_use_.insert(in_use_.begin() + earlier, cus_[cu].get());
}

}  // namespace gcnsim::sim
