#include <algorithm>

#include <fmt/core.h>

#include "frontend/support/files.h"
#include "tools/api/gcnsim.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/hdf5_option.h"
#include "tools/cli/launch_options.h"
#include "tools/cli/output_files.h"
#include "tools/cli/progress.h"
#include "tools/experiment/reruns.h"
#include "tools/views/html/page.h"
#include "tools/views/json.h"

#include "tools/views/tables.h"

namespace gcnsim::tools {
namespace {

SweepResult sweep_with_progress(const frontend::ParsedLaunch& spec, const Arguments& arguments) {
  Progress progress;
  return gcnsim::sweep(spec, spec.registers, {read_jobs(arguments, progress), spec.dumps});
}

// Observing every point would slow the sweep, so only the fastest is run again.
std::optional<ObservedRun> observe_best(const frontend::Request& request, const Sweep& result,
                                        const Arguments& arguments) {
  if (result.best_run().mode == sim::Mode::kFunctional) return std::nullopt;
  Point best = rerun_point(request, result.best_run());
  best.request.run.reserve_vgprs = result.points[result.best].reserve_vgprs;
  best.observation.window.emplace();
  Progress progress;
  return std::move(Engine(read_jobs(arguments, progress)).evaluate("Profiling the fastest", {&best, 1})[0]).take();
}

// Errors have ended the sweep, and warnings seldom differ between its points.
void print_check(const Sweep& result) {
  const auto has_warnings = [](const SweepPoint& point) {
    return point.run && point.run->check && !point.run->check->findings.empty();
  };
  const auto warned = std::ranges::find_if(result.points, has_warnings);
  const bool is_clean = warned == result.points.end();
  fmt::print(stderr, "gcnsim: {}, {}\n", is_clean ? "for every binary" : "for budget " + point_label(*warned),
             (is_clean ? result.baseline() : warned->run.value()).check.value().text());
}

std::string sweep_budgets(const Arguments& arguments) {
  const frontend::ParsedLaunch spec = read_launch_to_run(arguments);
  check_output_file(arguments, "html");
  check_hdf5_file(arguments);
  const SweepResult swept = sweep_with_progress(spec, arguments);
  const Sweep& result = *swept.report;
  print_notes(result.notes());
  if (result.baseline().check) print_check(result);
  save_hdf5(arguments, spec, result);
  if (const std::optional<std::string> path = arguments.value("html")) {
    frontend::write_file_atomically(*path, {sweep_html(result, observe_best(spec, result, arguments))});
  }
  return arguments.has("json") ? sweep_json(result) : sweep_text(result);
}

}  // namespace

Command sweep_command() {
  OptionGroup budgets = budget_options();
  for (Option& option : budgets.options)
    if (!option.value.empty()) option.value = "N[,N...]";
  return {.name = "sweep",
          .operand = "FILE",
          .summary = "Run a kernel under each register budget and name the best",
          .description = fmt::format("Compiles and times a kernel as the compiler would have it, and then at each "
                                     "occupancy step of the device or at the budgets that you list. {}",
                                     kFileHelp),
          .option_groups = {kernel_options(),
                            launch_options(),
                            budgets,
                            device_options(),
                            {"Output", {json_option(), html_option(), hdf5_option(), jobs_option()}}},
          .examples = {"gemm.cl --global 512,512 --local 16,16 --arg n=256",
                       "gemm.toml --device r9-nano --vgprs 40,48,64", "spmv.toml --reserve-vgprs 32,64,128,256"},
          .run = sweep_budgets};
}

}  // namespace gcnsim::tools
