#include "sim/cu/compute_unit.h"

#include <algorithm>

namespace gcnsim::sim {

ComputeUnit::ComputeUnit(DeviceContext& device, int cu, CuCluster& cluster)
    : placement_{.cu = static_cast<std::uint16_t>(cu % cus_per_engine(device.device)),
                 .engine = static_cast<std::uint8_t>(cu / cus_per_engine(device.device)),
                 .die = static_cast<std::uint8_t>(die_of(device.device, cu))},
      units_(device, cu, cluster.scalar_cache) {
  simds_.reserve(device.device.cu_simds);
  for (int number = 0; number < device.device.cu_simds; ++number)
    simds_.emplace_back(device, cu, number, units_, cluster.icache);
}

void ComputeUnit::invalidate_data_caches() {
  units_.vector_memory.l1().invalidate_all();
  units_.scalar_memory.invalidate(0);
}

void ComputeUnit::start(Wavefront& wave) const {
  const WaveSetup& setup = wave.launch->job.setup;
  WaveContext& context = wave.context;
  if (context.index_in_group == 0) setup.start_group(wave.group->lds);
  setup.start_wave(context, context.group, context.index_in_group, wave.group->lds);
  context.wave.placement = placement_;
  context.wave.placement.simd = static_cast<std::uint8_t>(wave.id.simd);
}

void ComputeUnit::run(Cycle begin, Cycle end, bool skips_idle_time) {
  window_start_ = begin;
  for (const Simd& simd : simds_) simd.prefetch_wave();
  units_.vector_memory.take_answers(begin, *this);
  for (Simd& simd : simds_) simd.reopen_vector_memory(begin);
  for (Wavefront* wave : arrivals_) {
    start(*wave);
    admit(*wave);
  }
  arrivals_.clear();
  skips_idle_time ? Simd::run_skipping_idle_time(simds_, end) : Simd::run_every_cycle(simds_, begin, end);
}

ComputeUnits::ComputeUnits(DeviceContext& device)
    : device_(device),
      clusters_(divide_up(device.device.cus, device.device.icache_cus)),
      cus_(device.device.cus),
      by_member_(device.departures.size()) {}

CuActivity ComputeUnits::activity_of(int cu, Cycle now) const {
  CuActivity activity{.cu = cu, .now = now};
  if (cus_[cu] == nullptr) return activity;
  activity.waves = cus_[cu]->expected_waves();
  for (const Simd& simd : cus_[cu]->simds()) {
    for (const Wavefront* wave : simd.waves()) {
      const bool is_due = !wave->parked_on && wave->time < now + device_.device.cu_simds;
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
  in_use_.clear();
  by_member_[device_.member_of(cu)].clear();
  for (int other = 0; other < std::ssize(cus_); ++other) {
    if (cus_[other] == nullptr) continue;
    in_use_.push_back(cus_[other].get());
    if (device_.member_of(other) == device_.member_of(cu))
      by_member_[device_.member_of(cu)].push_back(cus_[other].get());
  }
  return *cus_[cu];
}

}  // namespace gcnsim::sim
