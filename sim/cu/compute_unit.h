#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sim/cu/simd.h"
#include "sim/policies/dispatch.h"

namespace gcnsim::sim {

// The caches that neighbouring CUs share.
struct CuCluster {
  CuCluster(const Device& device, const EventObservers& observers)
      : icache(device, MemoryLevel::kInstructionCache, device.icache_kib, device.icache_ways, observers),
        scalar_cache(device, MemoryLevel::kScalarCache, device.scalar_cache_kib, device.scalar_cache_ways, observers) {}

  FirstLevelCache icache;
  FirstLevelCache scalar_cache;
};

// A compute unit: SIMDs that take turns to issue, one in each cycle, and the units that they share.
class ComputeUnit {
 public:
  ComputeUnit(DeviceContext& device, int cu, CuCluster& cluster);
  ComputeUnit(const ComputeUnit&) = delete;
  ComputeUnit& operator=(const ComputeUnit&) = delete;

  std::span<Simd> simds() { return simds_; }
  std::span<const Simd> simds() const { return simds_; }

  // Both run up to the cycle before `end`, with the same outcome.
  void run_skipping_idle_time(Cycle end);
  void run_every_cycle(Cycle begin, Cycle end);

  void invalidate_data_caches();

 private:
  Simd& simd_with_turn(Cycle now) { return simds_[now & (simds_.size() - 1)]; }

  SharedUnits units_;
  std::vector<Simd> simds_;
};

// A device's CUs. Each is made when it gets its first wave, so that a small launch costs the host little.
class ComputeUnits {
 public:
  explicit ComputeUnits(DeviceContext& device);

  ComputeUnit& at(int cu);
  // Those that have been made, in order of number.
  std::span<ComputeUnit* const> in_use() const { return in_use_; }
  // All but the count of groups.
  CuActivity activity_of(int cu, Cycle now) const;
  // As the start of a launch does on the CUs that it may use. None means all.
  void invalidate_data_caches(std::span<const int> cus);

 private:
  DeviceContext& device_;
  std::vector<std::unique_ptr<CuCluster>> clusters_;
  std::vector<std::unique_ptr<ComputeUnit>> cus_;
  std::vector<ComputeUnit*> in_use_;
};

}  // namespace gcnsim::sim
