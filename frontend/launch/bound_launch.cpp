#include "frontend/launch/bound_launch.h"

#include <fmt/format.h>

#include "frontend/arguments/bound_arguments.h"
#include "frontend/launch/dispatch.h"
#include "frontend/launch/input_file.h"
#include "frontend/launch/launch_grid.h"
#include "frontend/launch/launch_rules.h"
#include "frontend/launch/made_up_data.h"
#include "frontend/support/stopwatch.h"

namespace gcnsim::frontend {

sim::Demand launch_demand(const LaunchSpec& spec, const Kernel& kernel, std::optional<int> reserve_vgprs) {
  if (kernel.needs_dynamic_lds && !spec.dynamic_lds_bytes)
    throw InputError(
        fmt::format("kernel '{}' uses LDS whose size the launch must give, such as an extern __shared__ array\n"
                    "Add --dynamic-lds BYTES, which is the third number of HIP's <<<grid, block, bytes>>>",
                    kernel.name));
  const int lds_bytes = lay_out_lds(kernel, spec.args, spec.dynamic_lds_bytes.value_or(0)).bytes;
  sim::Demand demand = group_demand(kernel, lds_bytes, launch_group(spec, kernel));
  demand.vgprs = reserve_vgprs.value_or(demand.vgprs);
  if (reserve_vgprs && *reserve_vgprs < kernel.vgprs)
    throw BudgetError(fmt::format("cannot reserve only {} VGPRs: the code uses {}", *reserve_vgprs, kernel.vgprs));
  return demand;
}

BoundLaunch::BoundLaunch(sim::Gpu& gpu, LaunchSpec spec, Build build, std::optional<int> reserve_vgprs)
    : gpu_(gpu), spec_(std::move(spec)), build_(std::move(build)) {
  const Kernel& kernel = build_.kernel;
  const Grid grid = launch_grid(spec_, kernel, notes_);
  // Buffers come first, so that they lie at the same addresses whatever the size of the code.
  arguments_ = std::make_unique<BoundArguments>(gpu.memory(), kernel, build_.variables, spec_.args, spec_.buffers,
                                                spec_.dynamic_lds_bytes.value_or(0));
  const sim::Demand demand = launch_demand(spec_, kernel, reserve_vgprs);
  sim::footprint(gpu.device(), demand);

  const isa::Address base = build_.object->load(gpu.memory());
  arguments_->bind_variables(base);
  for (const Assignment& dump : spec_.dumps) at_place(dump.place, [&] { arguments_->require_buffer(dump.name); });
  dispatch_ =
      std::make_unique<Dispatch>(gpu.memory(), *build_.object, base, kernel, grid, demand, arguments_->kernarg());
  require_data_that_steers(gpu, dispatch_->launch(), kernel, *arguments_);
  add_new_notes(notes_, arguments_->notes());
}

BoundLaunch::~BoundLaunch() = default;

sim::RunOptions BoundLaunch::with_own_limits(sim::RunOptions options) const {
  options.max_cycles = spec_.max_cycles;
  options.lds_loss_faults = !build_.may_lose_lds_stores;
  return options;
}

sim::Mode BoundLaunch::choose_mode(const sim::RunOptions& options) const {
  return spec_.mode ? *spec_.mode : gpu_.choose_mode(dispatch_->launch(), with_own_limits(options));
}

RunResult BoundLaunch::run(sim::RunOptions options) {
  const Stopwatch stopwatch;
  options = with_own_limits(options);
  options.mode = choose_mode(options);
  const sim::Launch& launch = dispatch_->launch();
  std::optional<sim::CheckReport> check;
  if (spec_.check) {
    check =
        gpu_.check(launch, options, is_assembly_by_hand(spec_.file) ? sim::Author::kPerson : sim::Author::kCompiler);
    check->require_no_errors();
  }
  gpu_.memory().forgive_overruns(1);  // which forgets those of the trials so far
  const sim::Statistics statistics = simulate(options);
  std::vector<Note> notes = notes_;
  if (const std::string& overrun = gpu_.memory().first_overrun(); !overrun.empty())
    notes.push_back({Note::Kind::kOverrun, fmt::format("The kernel's {}. --check names the line.", overrun)});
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
          .launch_notes = std::move(notes),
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
