#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sim/cu/simd.h"
#include "sim/policies/dispatch.h"

namespace gcnsim::sim {

// The caches that neighbouring CUs share.
struct alignas(64) CuCluster {
  CuCluster(const Device& device, const EventObservers& observers)
      : icache(device, MemoryLevel::kInstructionCache, device.icache_kib, device.icache_ways, observers),
        scalar_cache(device, MemoryLevel::kScalarCache, device.scalar_cache_kib, device.scalar_cache_ways, observers) {}

  FirstLevelCache icache;
  FirstLevelCache scalar_cache;
};

// A compute unit: SIMDs that take turns to issue, one in each cycle, and the units that they share.
class alignas(64) ComputeUnit final : VectorMemoryUnit::Listener {
 public:
  ComputeUnit(DeviceContext& device, int cu, CuCluster& cluster);
  ComputeUnit(const ComputeUnit&) = delete;
  ComputeUnit& operator=(const ComputeUnit&) = delete;

  std::span<Simd> simds() { return simds_; }
  std::span<const Simd> simds() const { return simds_; }

  L2Port& l2_port() { return units_.l2; }

  // Takes a wave that the dispatcher has placed. It gets its registers, and joins its SIMD, as the next window starts.
  void expect(Wavefront& wave) { arrivals_.push_back(&wave); }
  int expected_waves() const { return static_cast<int>(arrivals_.size()); }
  // The two steps of that.
  void start(Wavefront& wave) const;
  void admit(Wavefront& wave) { simds_[wave.id.simd].admit(wave); }

  // Runs a window, up to the cycle before `end`. L2 must have served the requests of the one before. Whether idle
  // time is skipped makes no difference to the outcome.
  void run(Cycle begin, Cycle end, bool skips_idle_time);

  void invalidate_data_caches();

 private:
  void looked_up(const VectorMemoryUnit::Access& access) override { simds_[access.simd].looked_up(access); }
  void finished(const VectorMemoryUnit::Access& access, Cycle done) override {
    simds_[access.simd].finished(access, done, window_start_);
  }

  std::vector<Simd> simds_;
  std::vector<Wavefront*> arrivals_;
  Cycle window_start_ = 0;
  isa::Placement placement_;
  SharedUnits units_;
};

// A device's CUs. Each is made when it gets its first wave, so that a small launch costs the host little.
class ComputeUnits {
 public:
  explicit ComputeUnits(DeviceContext& device);

  ComputeUnit& at(int cu);
  // Those that have been made, in order of number.
  std::span<ComputeUnit* const> in_use() const { return in_use_; }
  // The same, of those that one member of the crew runs.
  std::span<ComputeUnit* const> of_member(int member) const { return by_member_[member]; }
  // All but the count of groups.
  CuActivity activity_of(int cu, Cycle now) const;
  // As the start of a launch does on the CUs that it may use. None means all.
  void invalidate_data_caches(std::span<const int> cus);

 private:
  DeviceContext& device_;
  std::vector<std::unique_ptr<CuCluster>> clusters_;
  std::vector<std::unique_ptr<ComputeUnit>> cus_;
  std::vector<ComputeUnit*> in_use_;
  std::vector<std::vector<ComputeUnit*>> by_member_;
};

}  // namespace gcnsim::sim
