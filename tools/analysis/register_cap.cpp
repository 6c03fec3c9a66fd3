#include "tools/analysis/register_cap.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "frontend/compiler/budget_plan.h"
#include "frontend/compiler/module.h"
#include "frontend/launch/bound_launch.h"
#include "frontend/launch/group_size.h"
#include "frontend/launch/input_file.h"
#include "isa/execution/lanes.h"
#include "sim/arithmetic.h"
#include "tools/analysis/residency.h"
#include "tools/analysis/what_if.h"

namespace gcnsim::tools {
namespace {

// The largest groups with three, two and one waves on each SIMD.
constexpr std::array kSmallerGroupItems{768, 512, 256};
// A few seconds of a functional run.
constexpr std::uint64_t kMostInstructionsToCompare = 100'000'000;

// The metadata leaves out what a kernel's callees spill.
bool may_spill(const frontend::Build& build) {
  const bool has_callees = build.object->functions().size() > build.object->kernels().size();
  return build.kernel.spilled_vgprs != 0 || (has_callees && build.kernel.scratch_bytes != 0);
}

// Shrinks the last axes first, so that neighbouring lanes stay neighbours, and makes no partial group that was not
// there.
sim::Dim3 shrunk_group(const frontend::RunResult& run, int most_items) {
  sim::Dim3 group = run.local;
  for (std::size_t axis = group.size(); axis-- != 0;) {
    const auto divides = [&] { return run.global[axis] % group[axis] == 0 || run.local[axis] % group[axis] == 0; };
    while (group[axis] > 1 && (frontend::group_items(group) > most_items || !divides())) --group[axis];
  }
  return group;
}

// Those that the source allows and that raise the cap, largest first. The launch's own may be among them.
std::vector<sim::Dim3> groups_to_try(const RegisterCap& cap, const frontend::LaunchSpec& spec,
                                     const frontend::RunResult& run) {
  const auto module = frontend::open_source(spec, *run.device.target);
  const int least_items = frontend::least_group(
      *std::ranges::find(module->kernels(), run.build.kernel.symbol, &frontend::IrKernel::symbol));
  std::vector<sim::Dim3> groups;
  for (const int most_items : kSmallerGroupItems) {
    const sim::Dim3 group = shrunk_group(run, most_items);
    const int items = frontend::group_items(group);
    const bool is_allowed = group == run.local || (!run.build.kernel.required_group && items >= least_items);
    if (is_allowed && most_vgprs(run.device, items) > cap.vgprs && std::ranges::count(groups, group) == 0)
      groups.push_back(group);
  }
  return groups;
}

struct Attempt {
  sim::Dim3 group;
  int vgprs;
  std::optional<frontend::RunResult> run;
  std::string failure;
};

// Each group at each occupancy step above the cap.
std::vector<Attempt> plan_attempts(const RegisterCap& cap, const std::vector<sim::Dim3>& groups,
                                   const sim::Device& device) {
  std::vector<Attempt> attempts;
  for (const sim::Dim3& group : groups) {
    const int items = frontend::group_items(group);
    for (const OccupancyStep& step : occupancy_steps(device, {.group_items = items})) {
      if (step.vgprs > cap.vgprs && step.vgprs < most_vgprs(device, items)) attempts.push_back({group, step.vgprs});
    }
    attempts.push_back({group, most_vgprs(device, items)});
  }
  return attempts;
}

void carry_out(Attempt& attempt, frontend::LaunchSpec spec, const frontend::RunResult& run, const JobReport& report) {
  spec.local = attempt.group;
  const frontend::Build build =
      frontend::KernelBuilder(spec, *run.device.target).build({attempt.vgprs, run.build.budget.sgprs});
  // Heavy spills are slow to simulate, and this group has a budget with fewer.
  const bool is_outdone = attempt.vgprs < most_vgprs(run.device, frontend::group_items(attempt.group)) &&
                          build.kernel.spilled_vgprs > run.build.kernel.spilled_vgprs / 2;
  if (!is_outdone) attempt.run = frontend::run_launch(spec, build, run.device, {}, reporting_to(report));
}

// Whole groups of the launch, from its start.
sim::Dim3 grid_to_compare(const frontend::RunResult& run) {
  if (run.has_complete_output()) return run.global;
  sim::Dim3 grid = run.global;
  std::uint64_t excess = sim::divide_up(run.statistics.instructions, kMostInstructionsToCompare);
  for (std::size_t axis = grid.size(); axis-- != 0 && excess > 1;) {
    const std::uint64_t groups = sim::divide_up(grid[axis], run.local[axis]);
    grid[axis] = std::min<std::uint64_t>(grid[axis], sim::divide_up(groups, excess) * run.local[axis]);
    excess = sim::divide_up(excess, groups);
  }
  return grid;
}

// A sample's hash covers the groups that it ran, and those differ with their size.
bool outputs_agree(const sim::Dim3& grid, const frontend::LaunchSpec& spec,
                   const std::array<const frontend::RunResult*, 2>& runs, const JobOptions& options) {
  if (std::ranges::all_of(runs, &frontend::RunResult::has_complete_output))
    return runs[0]->output_hash == runs[1]->output_hash;
  std::array<std::string, 2> hashes;
  in_parallel(options, "Comparing outputs", runs.size(), [&](std::size_t job, const JobReport& report) {
    frontend::LaunchSpec whole = spec;
    whole.global = grid;
    whole.local = runs[job]->local;
    whole.mode = sim::Mode::kFunctional;
    hashes[job] =
        frontend::run_launch(whole, runs[job]->build, runs[job]->device, {}, reporting_to(report)).output_hash;
  });
  return hashes[0] == hashes[1];
}

}  // namespace

int most_vgprs(const sim::Device& device, int group_items) {
  const int waves = sim::divide_up(group_items, isa::kLanes * device.cu_simds);
  return std::min(frontend::vgprs_within_bound(group_items), sim::vgprs_for_waves(device, waves));
}

std::optional<RegisterCap> register_cap(const frontend::RunResult& run) {
  const frontend::Kernel& kernel = run.build.kernel;
  const int by_group = most_vgprs(run.device, run.demand.group_items);
  const int vgprs = std::min(by_group, frontend::vgprs_within_bound(kernel.max_group_items));
  // A kernel that spills may still leave a few registers unused.
  const bool is_reached =
      kernel.vgprs + run.device.simd_vgpr_granule >= vgprs && run.build.budget.vgprs.value_or(vgprs) >= vgprs;
  if (!is_reached || !may_spill(run.build) || vgprs == most_vgprs(run.device, 1)) return std::nullopt;
  using enum RegisterCap::Source;
  if (vgprs < by_group) return RegisterCap{kBound, vgprs, kernel.max_group_items};
  return RegisterCap{kernel.required_group ? kRequiredGroup : kGroup, vgprs, run.demand.group_items};
}

std::optional<CapTrial> try_raising(const RegisterCap& cap, const frontend::LaunchSpec& spec,
                                    const frontend::RunResult& run, const JobOptions& options) {
  if (run.mode == sim::Mode::kFunctional || !frontend::source_language(spec.file)) return std::nullopt;
  std::vector<Attempt> attempts = plan_attempts(cap, groups_to_try(cap, spec, run), run.device);
  frontend::LaunchSpec again = rerun_spec(spec, run);
  again.global = run.global;
  in_parallel(options, "Trying more registers", attempts.size(), [&](std::size_t job, const JobReport& report) {
    attempts[job].failure = failure_of([&] { carry_out(attempts[job], again, run, report); });
  });
  // Another group means a change to the host's code too, so it must be clearly faster.
  std::ranges::stable_sort(attempts, {}, [&](const Attempt& attempt) {
    return attempt.run ? attempt.run->seconds() * (attempt.group == run.local ? 1 : 1 + kModelError) : HUGE_VAL;
  });

  CapTrial trial{.compared = grid_to_compare(run)};
  std::vector<sim::Dim3> changing;
  for (Attempt& attempt : attempts) {
    if (attempt.run && std::ranges::count(changing, attempt.group) == 0) {
      attempt.failure = failure_of([&] {
        if (outputs_agree(trial.compared, again, {&run, &*attempt.run}, options)) {
          trial.best = attempt.run;
        } else {
          changing.push_back(attempt.group);
        }
      });
    }
    if (trial.best) {
      trial.outcome = CapTrial::Outcome::kMeasured;
      trial.speed_up = run.seconds() / trial.best->seconds();
      return trial;
    }
    if (trial.failure.empty()) trial.failure = attempt.failure;
  }
  if (!attempts.empty())
    trial.outcome = changing.empty() ? CapTrial::Outcome::kFailed : CapTrial::Outcome::kOutputChanges;
  return trial;
}

}  // namespace gcnsim::tools
