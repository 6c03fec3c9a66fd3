#include "frontend/launch/bound_launch.h"

#include <fmt/format.h>

#include <algorithm>

#include "frontend/launch/bound_arguments.h"
#include "frontend/launch/launch_grid.h"
#include "frontend/launch/made_up_data.h"
#include "frontend/launch/program_state.h"
#include "frontend/runtime/device_heap.h"
#include "frontend/runtime/output_hash.h"
#include "frontend/support/stopwatch.h"

namespace gcnsim::frontend {

namespace {

// Spills fill only the LDS that some other limit leaves, so that one is the limiter.
sim::Occupancy occupancy_of(const Build& build, const sim::Device& device, sim::Demand demand) {
  const sim::Occupancy whole = sim::occupancy(device, demand);
  demand.lds_bytes -= build.spill_lds_bytes;
  const sim::Occupancy own = build.spill_lds_bytes != 0 ? sim::occupancy(device, demand) : whole;
  return own.groups_on_device == whole.groups_on_device ? own : whole;
}

}  // namespace

sim::Demand launch_demand(const Request& request, const Kernel& kernel) {
  const LaunchSpec& launch = request.launch;
  if (kernel.needs_dynamic_lds && !launch.dynamic_lds_bytes)
    throw InputError(
        fmt::format("kernel '{}' uses LDS whose size the launch must give, such as an extern __shared__ array\n"
                    "Add --dynamic-lds BYTES, which is the third number of HIP's <<<grid, block, bytes>>>",
                    kernel.name));
  return group_demand(kernel, {.grid = {.local = launch_group(launch, kernel)},
                               .arguments = local_arguments(kernel, launch.args),
                               .dynamic_lds_bytes = launch.dynamic_lds_bytes.value_or(0),
                               .reserve_vgprs = request.run.reserve_vgprs});
}

BoundLaunch::BoundLaunch(sim::Gpu& gpu, const Request& request, Build build, std::vector<Assignment> dumps,
                         EarlierLaunches earlier)
    : gpu_(gpu), spec_(request.run), build_(std::move(build)), dumps_(std::move(dumps)) {
  const LaunchSpec& launch = request.launch;
  const Grid grid = launch_grid(launch, build_.kernel, notes_);
  // Buffers come first, so that they lie at the same addresses whatever the size of the code.
  arguments_ = std::make_unique<BoundArguments>(gpu.memory(), build_.kernel, build_.variables, launch.args,
                                                launch.buffers, earlier);
  sim::footprint(gpu.device(), launch_demand(request, build_.kernel));

  const isa::Address code = load_as_in_program(gpu.memory(), *build_.object, request);
  arguments_->bind_variables(code);
  for (const Assignment& dump : dumps_)
    if (dump.output.empty()) at_place(dump.place, [&] { arguments_->find(dump.name); });
  launch_.emplace(gpu, build_, code,
                  LaunchCall{grid, arguments_->arguments(), launch.dynamic_lds_bytes.value_or(0), spec_.reserve_vgprs,
                             build_.object->reach(build_.kernel).syncs_globally});
  require_data_that_steers(gpu, launch_->launch(), build_.kernel, *arguments_);
  add_new_notes(notes_, arguments_->notes());
}

BoundLaunch::~BoundLaunch() = default;

sim::RunOptions BoundLaunch::with_own_limits(sim::RunOptions options) const {
  options.max_cycles = spec_.max_cycles;
  options.priority = spec_.priority;
  options.cus = spec_.cus;
  // A store past the end of LDS is a fault, except in hand-written assembly that sets its LDS size and may intend it.
  options.lds_loss_faults = !build_.is_by_hand || build_.lacks_lds_size;
  return options;
}

sim::Mode BoundLaunch::choose_mode(const sim::RunOptions& options) const {
  if (!spec_.with.empty()) return sim::Mode::kTimed;
  return spec_.mode ? *spec_.mode : launch_->choose_mode(with_own_limits(options));
}

std::vector<double> BoundLaunch::rough_loads(const sim::RunOptions& options) const {
  return launch_->rough_loads(with_own_limits(options));
}

BoundLaunch::GroupsOutput BoundLaunch::run_groups(const std::vector<std::uint64_t>& groups) {
  const bool is_in_order = gpu_.run_groups(launch_->launch(), groups);
  // Waves may print in any order.
  std::string printed = launch_->take_printed_text();
  std::ranges::sort(printed);
  return {arguments_->output_hash().add(printed), is_in_order};
}

RunResult BoundLaunch::run(sim::RunOptions options) try {
  const Stopwatch stopwatch;
  options = with_own_limits(options);
  options.mode = choose_mode(options);
  if (spec_.check) check_ = launch_->check(options);
  RunResult result = result_of(simulate(options), options.mode);
  result.simulate_seconds = stopwatch.seconds();
  return result;
} catch (const Fault& fault) {
  throw with_last_words(fault);
}

void BoundLaunch::check(const sim::RunOptions& options) {
  check_ = launch_->check_among_others(with_own_limits(options), [&](std::string warning) {
    notes_.push_back({Note::Kind::kOverlap, std::move(warning)});
  });
}

void BoundLaunch::join(sim::Overlap& overlap, const sim::RunOptions& options) const {
  launch_->join(overlap, with_own_limits(options));
}

RunResult BoundLaunch::finish(const sim::Overlap::Ended& ended) {
  return result_of({ended.statistics, launch_->take_printed_text(), ended.first_overrun}, sim::Mode::kTimed);
}

void BoundLaunch::restore_buffers() {
  arguments_->restore();
  launch_->take_printed_text();
}

Fault BoundLaunch::with_last_words(const Fault& fault) try {
  constexpr std::size_t kMostBytes = 16 << 10;
  std::string text = launch_->take_printed_text();
  if (text.empty()) return fault;
  if (text.ends_with('\n')) text.pop_back();
  if (text.size() > kMostBytes) text.replace(0, text.size() - kMostBytes, "...");
  return fault.reworded(fmt::format("{}\n\nBefore that, the kernel printed:\n{}", fault.what(), text));
} catch (const Fault&) {
  return fault;  // the text cannot be read, which matters less
}

RunResult BoundLaunch::result_of(const KernelLaunch::Outcome& outcome, sim::Mode mode) {
  const auto& [statistics, printed_text, overrun] = outcome;
  for (const Assignment& dump : dumps_)
    if (dump.output.empty()) arguments_->dump(dump);
  std::vector<Note> notes = notes_;
  if (!overrun.empty())
    notes.push_back({Note::Kind::kOverrun, fmt::format("The kernel's {}. --check names the line.", overrun)});
  const bool refused = statistics.sampling && !statistics.is_estimate() &&
                       statistics.sampling->outcome != sim::Sampling::Outcome::kTooShort;
  const sim::Launch& launch = launch_->launch();
  return {.build = build_,
          .device = gpu_.device(),
          .mode = refused ? sim::Mode::kTimed : mode,
          .global = launch.global,
          .local = launch.local,
          .groups = launch.group_count(),
          .demand = launch.demand(),
          .footprint = sim::footprint(gpu_.device(), launch.demand()),
          .occupancy = occupancy_of(build_, gpu_.device(), launch.demand()),
          .statistics = statistics,
          .output_hash = output_hash_text(arguments_->output_hash()),
          .printed_text = printed_text,
          .check = check_,
          .launch_notes = std::move(notes),
          .cu_mask = spec_.cus};
}

// Restores the buffers between runs, or a kernel that works in place or drains a queue would do different work.
KernelLaunch::Outcome BoundLaunch::simulate(sim::RunOptions options) {
  const SavedHeap heap(gpu_.memory());
  const auto restore = [&] {
    arguments_->restore();
    heap.restore();
  };
  if (spec_.warm && options.mode != sim::Mode::kFunctional) {
    sim::RunOptions unobserved = options;
    unobserved.observer = nullptr;
    unobserved.events = nullptr;
    launch_->run(unobserved);
    restore();
  }
  KernelLaunch::Outcome outcome = launch_->run(options);
  if (!outcome.statistics.is_estimate() || dumps_.empty()) return outcome;
  restore();
  options.mode = sim::Mode::kFunctional;
  KernelLaunch::Outcome complete = launch_->run(options);
  complete.statistics = outcome.statistics;
  complete.statistics.sampling->completed_groups = launch_->launch().group_count();
  return complete;
}

std::span<std::byte> BoundLaunch::bytes(std::string_view name, std::size_t count) const {
  return arguments_->bytes(name, count);
}

RunResult run_launch(const Request& request, const Build& build, const sim::Device& device,
                     const sim::RunOptions& options, const std::vector<Assignment>& dumps) {
  const auto placed = std::make_shared<LaunchOnDevice>(device, request, build, dumps);
  RunResult result = placed->launch.run(options);
  if (std::ranges::any_of(dumps, [](const Assignment& dump) { return !dump.output.empty(); })) result.kept = placed;
  return result;
}

}  // namespace gcnsim::frontend
