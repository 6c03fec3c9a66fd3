#include "sim/residency/cu_allocator.h"

#include <algorithm>
#include <span>

namespace gcnsim::sim {
namespace {

// A group of one wave needs no barrier.
int barriers_of(const Footprint& group) { return group.waves > 1 ? 1 : 0; }

}  // namespace

AddressMap::Policy allocation_policy(const Device& device, Addresses addresses) {
  if (addresses == Addresses::kOnlyIfTheyMatter && device.allocation == kFirstFit) return nullptr;
  return std::make_shared<const Chosen<AllocationPolicy>>(device.allocation, device);
}

int waves_that_fit(const Device& device, const Footprint& group) {
  return device.cu_simds *
         std::min({device.simd_wave_slots, device.simd_vgprs / group.vgprs, device.simd_sgprs / group.sgprs});
}

CuAllocator::CuAllocator(const Device& device, const AddressMap::Policy& policy)
    : simds_(device.cu_simds), free_lds_bytes_(device.lds_kib * 1024), free_barriers_(device.cu_barriers) {
  std::fill_n(free_.begin(), simds_, Free{device.simd_wave_slots, device.simd_vgprs, device.simd_sgprs});
  if (policy == nullptr) return;
  maps_.emplace_back(policy, Storage::kLds, free_lds_bytes_);
  for (int simd = 0; simd < simds_; ++simd) {
    maps_.emplace_back(policy, Storage::kVgprs, device.simd_vgprs);
    maps_.emplace_back(policy, Storage::kSgprs, device.simd_sgprs);
  }
}

bool CuAllocator::has_enough_for(const Footprint& group) const {
  if (group.lds_bytes > free_lds_bytes_ || barriers_of(group) > free_barriers_ || groups_ >= group_limit_) return false;
  int waves = 0;
  for (const Free& free : std::span(free_).first(simds_)) {
    if (free.holds(group)) waves += std::min({free.slots, free.vgprs / group.vgprs, free.sgprs / group.sgprs});
    if (waves >= group.waves) return true;
  }
  return false;
}

std::optional<Limiter> CuAllocator::fragmented(const Footprint& group) const {
  constexpr Owner kNobody = ~Owner{0} - kMostGroupWaves;
  Simds simds{};
  return maps_.empty() ? std::nullopt : CuAllocator(*this).try_to_take(group, group.waves, kNobody, simds);
}

CuAllocator::Room CuAllocator::room_for(const Footprint& group) const {
  if (!has_enough_for(group)) return Room::kNone;
  return fragmented(group) ? Room::kFragmented : Room::kEnough;
}

std::vector<Limiter> CuAllocator::exhausted(const Footprint& group) const {
  if (has_enough_for(group)) {
    const std::optional<Limiter> limiter = fragmented(group);
    return limiter ? std::vector{*limiter} : std::vector<Limiter>();
  }
  const auto is_short_of = [&](int Free::* resource, int each) {
    int waves = 0;
    for (const Free& free : free_) waves += free.*resource / each;
    return waves < group.waves;
  };
  std::vector<Limiter> limiters;
  if (is_short_of(&Free::slots, 1)) limiters.push_back(Limiter::kWaveSlots);
  if (barriers_of(group) > free_barriers_) limiters.push_back(Limiter::kBarriers);
  if (group.lds_bytes > free_lds_bytes_) limiters.push_back(Limiter::kLds);
  if (is_short_of(&Free::vgprs, group.vgprs)) limiters.push_back(Limiter::kVgprs);
  if (is_short_of(&Free::sgprs, group.sgprs)) limiters.push_back(Limiter::kSgprs);
  return limiters;
}

std::optional<Limiter> CuAllocator::place_registers(const Footprint& group, int simd, Owner wave) {
  if (maps_.empty()) return std::nullopt;
  AddressMap& vgprs = maps_[map_index(Storage::kVgprs, simd)];
  if (!vgprs.take(wave, group.vgprs)) return Limiter::kVgprs;
  if (maps_[map_index(Storage::kSgprs, simd)].take(wave, group.sgprs)) return std::nullopt;
  vgprs.give_back(wave, group.vgprs);
  return Limiter::kSgprs;
}

// Waves go to the SIMDs in turn, and pass over those that cannot take them.
std::optional<Limiter> CuAllocator::try_to_take(const Footprint& group, int waves, Owner first, Simds& simds) {
  if (!maps_.empty() && !maps_[map_index(Storage::kLds, 0)].take(first, group.lds_bytes)) return Limiter::kLds;
  free_lds_bytes_ -= group.lds_bytes;
  free_barriers_ -= barriers_of(group);
  ++groups_;
  Limiter cause = Limiter::kVgprs;
  for (int wave = 0, passed = 0; wave < waves;) {
    if (passed++ == simds_) return cause;
    const int simd = std::exchange(next_simd_, (next_simd_ + 1) & (simds_ - 1));
    Free& free = free_[simd];
    if (!free.holds(group)) continue;
    if (const std::optional<Limiter> full = place_registers(group, simd, first + wave)) {
      cause = *full;
      continue;
    }
    free = {free.slots - 1, free.vgprs - group.vgprs, free.sgprs - group.sgprs};
    simds[wave++] = static_cast<std::uint8_t>(simd);
    ++waves_;
    passed = 0;
  }
  return std::nullopt;
}

CuAllocator::Simds CuAllocator::take_group(const Footprint& group, int waves, Owner first) {
  Simds simds{};
  if (try_to_take(group, waves, first, simds))
    maps_.front().policy().refuse("found no place for a group that fits an empty CU, or that it had found a place for");
  return simds;
}

void CuAllocator::free_vgprs(int simd, Owner wave, int vgprs) {
  free_[simd].vgprs += vgprs;
  if (!maps_.empty()) maps_[map_index(Storage::kVgprs, simd)].give_back(wave, vgprs);
}

void CuAllocator::free_wave(const Footprint& group, int simd, Owner wave, int vgprs) {
  free_vgprs(simd, wave, vgprs);
  ++free_[simd].slots;
  free_[simd].sgprs += group.sgprs;
  --waves_;
  if (!maps_.empty()) maps_[map_index(Storage::kSgprs, simd)].give_back(wave, group.sgprs);
}

void CuAllocator::free_group(const Footprint& group, Owner first) {
  free_lds_bytes_ += group.lds_bytes;
  free_barriers_ += barriers_of(group);
  --groups_;
  if (!maps_.empty()) maps_[map_index(Storage::kLds, 0)].give_back(first, group.lds_bytes);
}

}  // namespace gcnsim::sim
