#include "tools/analysis/register_cap.h"

#include <algorithm>

#include "frontend/compiler/budget_plan.h"
#include "isa/lanes.h"
#include "sim/arithmetic.h"

namespace gcnsim::tools {
namespace {

// The metadata leaves out what a kernel's callees spill, and most spills to AGPRs.
bool may_spill(const frontend::RunResult& run) {
  const bool has_callees = run.build.object != nullptr ? run.build.has_callees() : run.has_callees;
  if (run.statistics.counters.agpr_spill_instructions != 0) return true;
  return run.build.kernel.spilled_vgprs != 0 || (has_callees && run.build.kernel.scratch_bytes != 0);
}

}  // namespace

int most_vgprs(const sim::Device& device, int group_items) {
  const int waves = sim::divide_up(group_items, isa::kLanes * device.cu_simds);
  return std::min(frontend::vgprs_within_bound(device.target->registers, group_items),
                  sim::vgprs_for_waves(device, waves));
}

std::optional<RegisterCap> register_cap(const frontend::RunResult& run) {
  const frontend::Kernel& kernel = run.build.kernel;
  const int by_group = most_vgprs(run.device, run.demand.group_items);
  const int vgprs =
      std::min(by_group, frontend::vgprs_within_bound(run.device.target->registers, kernel.max_group_items));
  // A kernel that spills may still leave a few registers unused.
  const bool is_reached = kernel.combined_vgprs() + run.device.simd_vgpr_granule >= vgprs &&
                          run.build.budget.vgprs.value_or(vgprs) >= vgprs;
  if (!is_reached || run.build.is_rewritten() || !may_spill(run) || vgprs == most_vgprs(run.device, 1))
    return std::nullopt;
  using enum RegisterCap::Source;
  if (vgprs < by_group) return RegisterCap{kBound, vgprs, kernel.max_group_items};
  return RegisterCap{kernel.required_group ? kRequiredGroup : kGroup, vgprs, run.demand.group_items};
}

}  // namespace gcnsim::tools
