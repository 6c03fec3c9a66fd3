#include "sim/residency/occupancy.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "isa/error.h"
#include "isa/lanes.h"
#include "sim/arithmetic.h"
#include "sim/residency/cu_allocator.h"

namespace gcnsim::sim {
namespace {

void require_fit(std::string_view what, int wanted, std::string_view holder, int available, std::string_view keys) {
  if (wanted < 0) throw InputError(fmt::format("the number of {} cannot be negative", what));
  if (wanted > available) {
    throw InputError(fmt::format("the group cannot fit a CU: it needs {} {}, and {} {} ({})", wanted, what, holder,
                                 available, keys));
  }
}

int largest_share(int total, int holders, int granule) { return total / holders / granule * granule; }

// The most SGPRs that each wave's code may use, if a SIMD is to hold `waves`.
int sgprs_for_waves(const Device& device, int waves) {
  const int share = std::max(0, device.simd_sgprs / waves - device.simd_trap_sgprs);
  return largest_share(share, 1, device.simd_sgpr_granule);
}

}  // namespace

int combined_vgprs(isa::AgprFile file, int vgprs, int agprs) {
  constexpr int kAgprAlignment = 4;  // the unit of accum_offset
  return file == isa::AgprFile::kUnified && agprs > 0 ? round_up(vgprs, kAgprAlignment) + agprs
                                                      : std::max(vgprs, agprs);
}

Footprint footprint(const Device& device, const Demand& demand) {
  if (demand.group_items < 1) throw InputError("a group needs at least one work-item");
  require_fit("work-items", demand.group_items, "a group may have", device.cu_group_waves * isa::kLanes,
              "cu.group_waves");
  require_fit("VGPRs", demand.vgprs, "a SIMD has", largest_share(device.simd_vgprs, 1, device.simd_vgpr_granule),
              "simd.vgprs");
  require_fit("SGPRs", demand.sgprs, "a SIMD has", sgprs_for_waves(device, 1), "simd.sgprs, less simd.trap_sgprs");
  require_fit("bytes of LDS", demand.lds_bytes, "a group may have",
              largest_share(std::min(device.lds_group_kib, device.lds_kib) * 1024, 1, device.lds_granule),
              "lds.group_kib and lds.kib, in units of lds.granule");

  const Footprint result{
      .vgprs = round_up(std::max(demand.vgprs, 1), device.simd_vgpr_granule),
      .sgprs = round_up(std::max(demand.sgprs, 1), device.simd_sgpr_granule) + device.simd_trap_sgprs,
      .lds_bytes = round_up(demand.lds_bytes, device.lds_granule),
      .waves = divide_up(demand.group_items, isa::kLanes),
      .has_scratch = demand.has_scratch};
  const int waves = divide_up(result.waves, device.cu_simds);
  require_fit("wave slots on a SIMD", waves, "there are", device.simd_wave_slots, "simd.wave_slots");
  require_fit(fmt::format("VGPRs on a SIMD ({} waves of {})", waves, result.vgprs), waves * result.vgprs, "there are",
              device.simd_vgprs, "simd.vgprs");
  require_fit(fmt::format("SGPRs on a SIMD ({} waves of {})", waves, result.sgprs), waves * result.sgprs, "there are",
              device.simd_sgprs, "simd.sgprs");
  return result;
}

int scratch_slots(const Device& device, const Footprint& group) {
  if (!group.has_scratch || device.dispatch_scratch_slots == 0) return std::numeric_limits<int>::max();
  return std::max(device.dispatch_scratch_slots * device.cus, group.waves);
}

std::string_view name(Limiter limiter) {
  constexpr std::array kNames{"wave_slots", "barriers", "lds", "scratch", "vgprs", "sgprs"};
  return kNames[static_cast<std::size_t>(limiter)];
}

std::string describe_limit(Limiter limiter, const Footprint& group) {
  switch (limiter) {
    case Limiter::kLds:
      return fmt::format("LDS ({} bytes a group)", group.lds_bytes);
    case Limiter::kVgprs:
      return fmt::format("VGPRs ({} a wave)", group.vgprs);
    case Limiter::kSgprs:
      return fmt::format("SGPRs ({} a wave)", group.sgprs);
    case Limiter::kBarriers:
      return "barriers (one a group)";
    case Limiter::kScratch:
      return fmt::format("scratch slots ({} a group)", group.waves);
    default:
      return fmt::format("wave slots ({} a group)", group.waves);
  }
}

Occupancy occupancy(const Device& device, const Demand& demand) {
  const Footprint group = footprint(device, demand);
  CuAllocator cu(device, allocation_policy(device, Addresses::kOnlyIfTheyMatter));
  const auto has_room = [&] { return cu.room_for(group) == CuAllocator::Room::kEnough; };
  const int groups_by_scratch = scratch_slots(device, group) / group.waves;
  Occupancy result;
  const auto has_scratch_for_more = [&] { return (result.groups_per_cu + 1) * device.cus <= groups_by_scratch; };
  do {
    cu.take_group(group, group.waves, cu.waves());
    ++result.groups_per_cu;
  } while (has_room() && has_scratch_for_more());
  result.waves_per_cu = result.groups_per_cu * group.waves;
  result.groups_on_device =
      has_room() ? groups_by_scratch : std::min(groups_by_scratch, result.groups_per_cu * device.cus);
  result.binding = cu.exhausted(group);
  if (!has_scratch_for_more()) result.binding.push_back(Limiter::kScratch);
  std::ranges::sort(result.binding);
  result.limiter = result.binding.front();
  return result;
}

std::optional<Demand> demand_for_next_group(const Device& device, const Demand& demand) {
  const Occupancy now = occupancy(device, demand);
  if (now.limiter == Limiter::kWaveSlots || now.limiter == Limiter::kBarriers || now.is_bound_by(Limiter::kScratch))
    return std::nullopt;
  const int groups = now.groups_per_cu + 1;
  const int waves = divide_up(groups * footprint(device, demand).waves, device.cu_simds);
  const int vgprs = largest_share(device.simd_vgprs, waves, device.simd_vgpr_granule);
  const int sgprs = sgprs_for_waves(device, waves);
  if (vgprs == 0 || sgprs == 0) return std::nullopt;
  return Demand{
      .vgprs = std::min(demand.vgprs, vgprs),
      .sgprs = std::min(demand.sgprs, sgprs),
      .lds_bytes = std::min(demand.lds_bytes, largest_share(device.lds_kib * 1024, groups, device.lds_granule)),
      .group_items = demand.group_items,
      .has_scratch = demand.has_scratch};
}

int vgprs_for_waves(const Device& device, int waves) {
  return std::min(device.target->registers.vgprs, largest_share(device.simd_vgprs, waves, device.simd_vgpr_granule));
}

}  // namespace gcnsim::sim
