#include "frontend/launch/bound_launch.h"

#include <fmt/format.h>

#include "frontend/arguments/bound_arguments.h"
#include "frontend/launch/dispatch.h"
#include "frontend/launch/group_size.h"
#include "frontend/launch/input_file.h"
#include "frontend/launch/launch_rules.h"
#include "frontend/support/stopwatch.h"

namespace gcnsim::frontend {

namespace {

sim::Dim3 checked_group(const LaunchSpec& spec, const Kernel& kernel) {
  const sim::Dim3 group = choose_group(spec, kernel.required_group, kernel.max_group_items);
  if (kernel.required_group && group != *kernel.required_group)
    throw InputError(fmt::format("kernel '{}' requires a group of {} work-items, not {}", kernel.name,
                                 fmt::join(*kernel.required_group, "x"), fmt::join(group, "x")));
  if (group_items(group) > kernel.max_group_items)
    throw InputError(fmt::format("kernel '{}' was compiled for groups of at most {} work-items, not {}", kernel.name,
                                 kernel.max_group_items, group_items(group)));
  return group;
}

Grid checked_grid(const LaunchSpec& spec, const Kernel& kernel) {
  if (!spec.global) throw InputError("the launch needs a grid: add --global X[,Y[,Z]], in work-items");
  Grid grid{.global = *spec.global, .local = checked_group(spec, kernel), .offset = spec.offset};
  if (kernel.uniform_groups && has_partial_group(grid.global, grid.local))
    throw InputError(
        fmt::format("kernel '{}' was compiled for whole groups, but the grid {} is not a multiple of the group {}",
                    kernel.name, fmt::join(grid.global, "x"), fmt::join(grid.local, "x")));
  require_grid_within_limit(grid.global);
  for (std::size_t axis = 0; axis < grid.global.size(); ++axis) {
    if (grid.offset[axis] > UINT64_MAX - (grid.global[axis] - 1))
      throw InputError(fmt::format("--offset {} gives global ids past the limit of 2^64", grid.offset[axis]));
  }
  const auto uses_axis = [&](int axis) { return grid.global[axis] > 1 || grid.offset[axis] != 0; };
  grid.dimensions = std::max(spec.dimensions, uses_axis(2) ? 3 : uses_axis(1) ? 2 : 1);
  return grid;
}

}  // namespace

sim::Demand launch_demand(const LaunchSpec& spec, const Kernel& kernel, std::optional<int> reserve_vgprs) {
  const int lds_bytes = lay_out_lds(kernel, spec.args, spec.dynamic_lds_bytes).bytes;
  sim::Demand demand = group_demand(kernel, lds_bytes, checked_group(spec, kernel));
  demand.vgprs = reserve_vgprs.value_or(demand.vgprs);
  if (reserve_vgprs && *reserve_vgprs < kernel.vgprs)
    throw BudgetError(fmt::format("cannot reserve only {} VGPRs: the code uses {}", *reserve_vgprs, kernel.vgprs));
  return demand;
}

BoundLaunch::BoundLaunch(sim::Gpu& gpu, LaunchSpec spec, Build build, std::optional<int> reserve_vgprs)
    : gpu_(gpu), spec_(std::move(spec)), build_(std::move(build)) {
  const Kernel& kernel = build_.kernel;
  const Grid grid = checked_grid(spec_, kernel);
  // Buffers come first, so that they lie at the same addresses whatever the size of the code.
  arguments_ = std::make_unique<BoundArguments>(gpu.memory(), kernel, build_.variables, spec_.args, spec_.buffers,
                                                spec_.dynamic_lds_bytes);
  const sim::Demand demand = launch_demand(spec_, kernel, reserve_vgprs);
  sim::footprint(gpu.device(), demand);

  const isa::Address base = build_.object->load(gpu.memory());
  arguments_->bind_variables(base);
  for (const Assignment& dump : spec_.dumps) at_place(dump.place, [&] { arguments_->require_buffer(dump.name); });
  dispatch_ =
      std::make_unique<Dispatch>(gpu.memory(), *build_.object, base, kernel, grid, demand, arguments_->kernarg());
}

BoundLaunch::~BoundLaunch() = default;

sim::Mode BoundLaunch::choose_mode(sim::RunOptions options) const {
  options.max_cycles = spec_.max_cycles;
  return spec_.mode ? *spec_.mode : gpu_.choose_mode(dispatch_->launch(), options);
}

RunResult BoundLaunch::run(sim::RunOptions options) {
  const Stopwatch stopwatch;
  options.mode = choose_mode(options);
  options.max_cycles = spec_.max_cycles;
  const sim::Launch& launch = dispatch_->launch();
  std::optional<sim::CheckReport> check;
  if (spec_.check) {
    check =
        gpu_.check(launch, options, is_assembly_by_hand(spec_.file) ? sim::Author::kPerson : sim::Author::kCompiler);
    check->require_no_errors();
  }
  const sim::Statistics statistics = simulate(options);
  const bool refused = statistics.sampling && !statistics.is_estimate() &&
                       statistics.sampling->outcome != sim::Sampling::Outcome::kTooShort;
  return {.build = build_,
          .device = gpu_.device(),
          .mode = refused ? sim::Mode::kTimed : options.mode,
          .global = launch.global,
          .local = launch.local,
          .groups = launch.group_count(),
          .demand = launch.demand(),
          .footprint = sim::footprint(gpu_.device(), launch.demand()),
          .occupancy = sim::occupancy(gpu_.device(), launch.demand()),
          .statistics = statistics,
          .output_hash = fmt::format("{:016x}", arguments_->output_hash().low_bits()),
          .printed_text = dispatch_->take_printed_text(*build_.object),
          .check = check,
          .launch_notes = arguments_->notes(),
          .simulate_seconds = stopwatch.seconds()};
}

// Else a kernel that works in place, or drains a queue, would next run on other work.
void BoundLaunch::undo_run() {
  arguments_->restore();
  dispatch_->take_printed_text(*build_.object);
}

sim::Statistics BoundLaunch::simulate(sim::RunOptions options) {
  const sim::Launch& launch = dispatch_->launch();
  if (spec_.warm && options.mode != sim::Mode::kFunctional) {
    sim::RunOptions unobserved = options;
    unobserved.observer = nullptr;
    gpu_.run(launch, unobserved);
    undo_run();
  }
  sim::Statistics statistics = gpu_.run(launch, options);
  if (statistics.is_estimate() && !spec_.dumps.empty()) {
    undo_run();
    options.mode = sim::Mode::kFunctional;
    gpu_.run(launch, options);
    statistics.sampling->completed_groups = launch.group_count();
  }
  return statistics;
}

void BoundLaunch::write_dumps() const {
  for (const Assignment& dump : spec_.dumps) arguments_->dump(dump.name, dump.value);
}

std::span<std::byte> BoundLaunch::bytes(std::string_view name, std::size_t count) const {
  return arguments_->bytes(name, count);
}

RunResult run_launch(const LaunchSpec& spec, const Build& build, const sim::Device& device,
                     std::optional<int> reserve_vgprs, const sim::RunOptions& options) {
  sim::Gpu gpu(device);
  BoundLaunch launch(gpu, spec, build, reserve_vgprs);
  RunResult result = launch.run(options);
  launch.write_dumps();
  return result;
}

}  // namespace gcnsim::frontend
