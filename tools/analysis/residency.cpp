#include "tools/analysis/residency.h"

#include <algorithm>

namespace gcnsim::tools {

std::vector<OccupancyStep> occupancy_steps(const sim::Device& device, sim::Demand demand) {
  const int group_waves = sim::footprint(device, demand).waves;
  std::vector<OccupancyStep> steps;
  for (int waves = device.simd_wave_slots; waves * device.cu_simds >= group_waves; --waves) {
    demand.vgprs = sim::vgprs_for_waves(device, waves);
    const int previous = steps.empty() ? 0 : steps.back().vgprs;
    if (demand.vgprs > previous) steps.push_back({demand.vgprs, sim::occupancy(device, demand)});
  }
  return steps;
}

Residency analyse_residency(const sim::Device& device, const sim::Demand& demand) {
  return {.device = device,
          .demand = demand,
          .footprint = sim::footprint(device, demand),
          .occupancy = sim::occupancy(device, demand),
          .for_next_group = sim::demand_for_next_group(device, demand),
          .steps = occupancy_steps(device, demand)};
}

Residency analyse_residency(const sim::Device& device, sim::Demand demand, const frontend::Kernel& kernel) {
  const sim::Footprint allocated = sim::footprint(device, demand);
  if (allocated.vgprs - kernel.vgprs < device.simd_vgpr_granule) demand.vgprs = std::min(demand.vgprs, kernel.vgprs);
  if (allocated.sgprs - device.simd_trap_sgprs - kernel.sgprs < device.simd_sgpr_granule)
    demand.sgprs = std::min(demand.sgprs, kernel.sgprs);
  return analyse_residency(device, demand);
}

}  // namespace gcnsim::tools
