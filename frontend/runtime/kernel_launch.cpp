#include "frontend/runtime/kernel_launch.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/runtime/group_size.h"
#include "frontend/support/binary.h"
#include "isa/count_of.h"
#include "sim/arithmetic.h"

namespace gcnsim::frontend {

namespace {

std::string pack_arguments(const Kernel& kernel, const LaunchCall& call) {
  const LdsLayout lds = lay_out_lds(kernel, call.arguments, call.dynamic_lds_bytes);
  std::string kernarg(kernel.kernarg_bytes, '\0');
  for (std::size_t position = 0; position < call.arguments.size(); ++position) {
    const KernelParameter& parameter = kernel.parameters[position];
    const bool is_local = parameter.kind == KernelParameter::Kind::kLocal;
    const std::string bytes = is_local ? bytes_of(lds.offsets[position]) : call.arguments[position].bytes;
    kernarg.replace(parameter.offset, bytes.size(), bytes);
  }
  return kernarg;
}

sim::RunOptions with_option_names(sim::RunOptions options) {
  options.names = {.max_cycles = "--max-cycles", .timed_mode = "--mode timed", .check = "--check"};
  return options;
}

}  // namespace

LdsLayout lay_out_lds(const Kernel& kernel, std::span<const KernelArgument> arguments, int dynamic_bytes) {
  constexpr std::uint64_t kMoreThanAnyCuTakes = 1 << 30;
  LdsLayout layout{.offsets = std::vector<std::uint32_t>(kernel.parameters.size())};
  std::uint64_t end = kernel.lds_bytes + dynamic_bytes;
  for (std::size_t position = 0; position < kernel.parameters.size(); ++position) {
    const KernelParameter& parameter = kernel.parameters[position];
    if (parameter.kind != KernelParameter::Kind::kLocal) continue;
    end = sim::round_up<std::uint64_t>(end, parameter.pointee_alignment);
    layout.offsets[position] = static_cast<std::uint32_t>(end);
    end += std::min(arguments[position].local_bytes, kMoreThanAnyCuTakes);
  }
  layout.bytes = static_cast<int>(std::min(end, kMoreThanAnyCuTakes));
  return layout;
}

sim::Demand group_demand(const Kernel& kernel, const LaunchCall& call) {
  if (call.reserve_vgprs && *call.reserve_vgprs < kernel.combined_vgprs())
    throw BudgetError(fmt::format("cannot reserve only {} VGPRs: the code uses {}{}", *call.reserve_vgprs,
                                  kernel.combined_vgprs(), kernel.agprs != 0 ? ", with its AGPRs" : ""));
  if (call.dynamic_lds_bytes < 0) throw InputError("the size of dynamic LDS cannot be negative");
  return {.vgprs = call.reserve_vgprs.value_or(kernel.vgprs_allocated),
          .sgprs = kernel.sgprs_allocated,
          .lds_bytes = lay_out_lds(kernel, call.arguments, call.dynamic_lds_bytes).bytes,
          .group_items = group_items(call.grid.local),
          .has_scratch = kernel.scratch_bytes != 0 || kernel.dynamic_stack};
}

void require_resident(const sim::Device& device, const sim::Demand& demand, std::uint64_t groups) {
  const sim::Footprint group = sim::footprint(device, demand);
  const sim::Occupancy full = sim::occupancy(device, demand);
  const int cap = device.dispatch_wave_cap;
  const int under_cap = std::max(1, cap * device.cus / group.waves);
  const bool is_capped = cap != 0 && under_cap < full.groups_on_device;
  const int room = is_capped ? under_cap : full.groups_on_device;
  if (groups <= static_cast<std::uint64_t>(room)) return;
  const std::string arithmetic =
      room % device.cus == 0 ? fmt::format(" ({} a CU x {})", room / device.cus, count_of(device.cus, "CU")) : "";
  throw BudgetError(fmt::format(
      "a cooperative launch needs all of its {} groups resident at once, but {} holds only {}{}, limited by {}", groups,
      device.name, room, arithmetic,
      is_capped ? fmt::format("dispatch.wave_cap ({} a CU)", count_of(cap, "wave"))
                : sim::describe_limit(full.limiter, group)));
}

KernelLaunch::KernelLaunch(sim::Gpu& gpu, const Build& build, isa::Address code, const LaunchCall& call)
    : gpu_(gpu),
      build_(build),
      dispatch_(gpu.memory(), *build.object, code, build.kernel, call.grid, group_demand(build.kernel, call),
                pack_arguments(build.kernel, call), call.is_cooperative) {
  sim::footprint(gpu.device(), launch().demand());  // throws if the group cannot fit a CU
  if (call.is_cooperative) require_resident(gpu.device(), launch().demand(), launch().group_count());
}

std::vector<double> KernelLaunch::rough_loads(const sim::RunOptions& options) const {
  return gpu_.rough_loads(launch(), with_option_names(options));
}

sim::Mode KernelLaunch::choose_mode(const sim::RunOptions& options) const {
  return gpu_.choose_mode(launch(), with_option_names(options));
}

sim::CheckReport KernelLaunch::check(const sim::RunOptions& options) const {
  sim::CheckReport report;
  try {
    report = gpu_.check(launch(), with_option_names(options),
                        build_.is_by_hand && !build_.is_rewritten() ? sim::Author::kPerson : sim::Author::kCompiler);
  } catch (const Fault& fault) {
    if (dispatch_.may_print() && fault.cause() != Fault::Cause::kHang) print_up_to_fault(options);
    throw;
  }
  report.require_no_errors();
  return report;
}

std::optional<sim::CheckReport> KernelLaunch::check_among_others(const sim::RunOptions& options,
                                                                 const std::function<void(std::string)>& warn) const
    try {
  return check(options);
} catch (const Fault& fault) {
  if (fault.cause() != Fault::Cause::kHang) throw;
  warn(fmt::format("Kernel '{}' was not checked, since the check runs it alone, and alone it does not end.",
                   build_.kernel.name));
  return std::nullopt;
}

std::size_t KernelLaunch::join(sim::Overlap& overlap, const sim::RunOptions& options, sim::Cycle start) const {
  return overlap.add(launch(), with_option_names(options), start);
}

// The checker undoes its run, and what the kernel printed with it.
void KernelLaunch::print_up_to_fault(sim::RunOptions options) const try {
  options.mode = sim::Mode::kFunctional;
  options.observer = nullptr;
  gpu_.run(launch(), options);
} catch (const Fault&) {  // NOLINT(bugprone-empty-catch): the checker has reported it
}

KernelLaunch::Outcome KernelLaunch::run(const sim::RunOptions& options) {
  gpu_.memory().forgive_overruns(options.padding);
  const sim::Statistics statistics = gpu_.run(launch(), with_option_names(options));
  return {statistics, take_printed_text(), gpu_.memory().first_overrun()};
}

std::string KernelLaunch::take_printed_text(Hostcalls::Waves others) {
  return dispatch_.take_printed_text(*build_.object, others);
}

}  // namespace gcnsim::frontend
