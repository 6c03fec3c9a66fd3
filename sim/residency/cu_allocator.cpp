#include "sim/residency/cu_allocator.h"

#include <algorithm>
#include <limits>

namespace gcnsim::sim {
namespace {

constexpr int kUnlimited = std::numeric_limits<int>::max();

}  // namespace

CuAllocator::CuAllocator(const Device& device, const Footprint& footprint)
    : group_waves_(footprint.waves),
      waves_by_slots_(device.simd_wave_slots),
      waves_by_vgprs_(device.simd_vgprs / footprint.vgprs),
      waves_by_sgprs_(device.simd_sgprs / footprint.sgprs),
      waves_per_simd_(std::min({waves_by_slots_, waves_by_vgprs_, waves_by_sgprs_})),
      groups_by_barriers_(footprint.waves > 1 ? device.cu_barriers : kUnlimited),
      groups_by_lds_(footprint.lds_bytes > 0 ? device.lds_kib * 1024 / footprint.lds_bytes : kUnlimited),
      max_groups_(std::min(groups_by_barriers_, groups_by_lds_)),
      waves_(device.cu_simds),
      free_waves_(max_waves()) {}

std::vector<Limiter> CuAllocator::exhausted() const {
  const int wanted = max_waves() - free_waves_ + group_waves_;
  const int simds = static_cast<int>(waves_.size());
  std::vector<Limiter> limiters;
  if (wanted > waves_by_slots_ * simds) limiters.push_back(Limiter::kWaveSlots);
  if (groups_ >= groups_by_barriers_) limiters.push_back(Limiter::kBarriers);
  if (groups_ >= groups_by_lds_) limiters.push_back(Limiter::kLds);
  if (wanted > waves_by_vgprs_ * simds) limiters.push_back(Limiter::kVgprs);
  if (wanted > waves_by_sgprs_ * simds) limiters.push_back(Limiter::kSgprs);
  return limiters;
}

int CuAllocator::take_wave() {
  while (waves_[next_simd_] == waves_per_simd_) next_simd_ = (next_simd_ + 1) % waves_.size();
  const std::size_t simd = next_simd_;
  next_simd_ = (simd + 1) % waves_.size();
  ++waves_[simd];
  --free_waves_;
  return static_cast<int>(simd);
}

void CuAllocator::free_wave(int simd) {
  --waves_[simd];
  ++free_waves_;
}

}  // namespace gcnsim::sim
