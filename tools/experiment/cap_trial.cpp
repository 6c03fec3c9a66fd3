#include <algorithm>
#include <array>
#include <cmath>

#include "frontend/runtime/group_size.h"
#include "sim/arithmetic.h"
#include "tools/analysis/residency.h"
#include "tools/experiment/reruns.h"

namespace gcnsim::tools {
namespace {

// The largest groups with three, two and one waves on each SIMD.
constexpr std::array kSmallerGroupItems{768, 512, 256};
// Limits the output comparison to a few seconds of functional simulation.
constexpr std::uint64_t kMostInstructionsToCompare = 100'000'000;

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

// The group sizes that the source allows and that raise the cap, largest first. The launch's own may be among them.
std::vector<sim::Dim3> groups_to_try(const RegisterCap& cap, const frontend::IrKernel& declared,
                                     const frontend::RunResult& run) {
  std::vector<sim::Dim3> groups;
  for (const int most_items : kSmallerGroupItems) {
    const sim::Dim3 group = shrunk_group(run, most_items);
    const int items = frontend::group_items(group);
    const bool is_allowed = group == run.local || (!declared.required_group && items >= least_group(declared));
    if (is_allowed && most_vgprs(run.device, items) > cap.vgprs && std::ranges::count(groups, group) == 0)
      groups.push_back(group);
  }
  return groups;
}

// Plans a point for each group size at each occupancy step above the cap.
std::vector<Point> plan_attempts(Engine& engine, const RegisterCap& cap, const std::vector<sim::Dim3>& groups,
                                 const frontend::Request& request, const frontend::RunResult& run) {
  std::vector<Point> attempts;
  Point attempt = rerun_point(request, run);
  attempt.build.reset();
  attempt.request.launch.global = run.global;
  attempt.request.launch.global_has_commas = false;
  attempt.request.run.reserve_vgprs.reset();
  attempt.request.compile.budget = {.sgprs = run.build.budget.sgprs};
  const auto most_in = [&](const Point& point) {
    return most_vgprs(run.device, frontend::group_items(point.request.launch.local.value()));
  };
  for (const sim::Dim3& group : groups) {
    attempt.request.launch.local = group;
    std::optional<int>& vgprs = attempt.request.compile.budget.vgprs;
    for (const OccupancyStep& step : occupancy_steps(run.device, {.group_items = frontend::group_items(group)})) {
      vgprs = step.vgprs;
      if (step.vgprs > cap.vgprs && step.vgprs < most_in(attempt)) attempts.push_back(attempt);
    }
    vgprs = most_in(attempt);
    attempts.push_back(attempt);
  }
  engine.prepare(attempts);
  // Drops budgets that still spill heavily: they are slow to simulate, and the group's largest budget spills less.
  std::erase_if(attempts, [&](const Point& point) {
    return point.build && point.request.compile.budget.vgprs < most_in(point) &&
           point.build->kernel.spilled_vgprs > run.build.kernel.spilled_vgprs / 2;
  });
  return attempts;
}

// The grid on which to compare outputs: the whole launch, or the first groups of a long sampled one.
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

// Compares outputs, by functional reruns if either run was sampled: samples cover different work. Throws if one fails.
bool outputs_agree(Engine& engine, const sim::Dim3& grid, const frontend::Request& request,
                   const frontend::RunResult& one, const frontend::RunResult& other) {
  if (one.has_complete_output() && other.has_complete_output()) return one.output_hash == other.output_hash;
  std::vector<Point> points;
  for (const frontend::RunResult* run : {&one, &other}) {
    Point& point = points.emplace_back(Point{.request = request,
                                             .device = std::make_shared<sim::Device>(run->device),
                                             .build = run->build,
                                             .is_essential = true});
    point.request.launch.global = grid;
    point.request.launch.local = run->local;
    point.request.run.mode = sim::Mode::kFunctional;
  }
  std::vector<Outcome> outcomes = engine.evaluate("Comparing outputs", points);
  return std::move(outcomes[0]).take().run.output_hash == std::move(outcomes[1]).take().run.output_hash;
}

}  // namespace

std::optional<CapTrial> try_raising(Engine& engine, const RegisterCap& cap, const frontend::Request& request,
                                    const frontend::RunResult& run) {
  const auto executable = engine.executable(request.compile, *run.device.target);
  if (run.mode == sim::Mode::kFunctional || executable->module() == nullptr || !run.launches.empty())
    return std::nullopt;
  const std::vector<sim::Dim3> groups = groups_to_try(cap, executable->declaration(request.compile.kernel), run);
  std::vector<Point> points;
  const std::string failure = failure_of([&] { points = plan_attempts(engine, cap, groups, request, run); });
  if (!failure.empty()) return CapTrial{.outcome = CapTrial::Outcome::kFailed, .failure = failure};
  std::vector<Outcome> attempts = engine.evaluate("Trying more registers", points);
  // Sorts by time, with a penalty for another group size, since that means changing the host's code too.
  std::ranges::stable_sort(attempts, {}, [&](const Outcome& attempt) {
    if (!attempt.observed) return HUGE_VAL;
    return attempt.observed->run.seconds() * (attempt.observed->run.local == run.local ? 1 : 1 + kModelError);
  });

  CapTrial trial{.compared = grid_to_compare(run)};
  std::vector<sim::Dim3> changing;
  for (Outcome& attempt : attempts) {
    if (attempt.observed && std::ranges::count(changing, attempt.observed->run.local) == 0) {
      const frontend::RunResult& raised = attempt.observed->run;
      attempt.failure = failure_of([&] {
        if (outputs_agree(engine, trial.compared, points.front().request, run, raised)) {
          trial.best = raised;
        } else {
          changing.push_back(raised.local);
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
