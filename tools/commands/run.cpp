#include <fmt/core.h>

#include "frontend/launch/bound_launch.h"
#include "tools/cli/launch_options.h"
#include "tools/cli/progress.h"
#include "tools/commands/commands.h"
#include "tools/views/json.h"
#include "tools/views/tables.h"

namespace gcnsim::tools {
namespace {

std::string run_one_launch(const Arguments& arguments) {
  const frontend::LaunchSpec spec = read_launch(arguments);
  const sim::Device device = frontend::launch_device(spec);
  Progress progress;
  const sim::RunOptions options{.progress = [&](std::uint64_t finished, std::uint64_t total) {
    progress.report("Simulating", static_cast<double>(finished) / static_cast<double>(total));
  }};
  const frontend::RunResult result =
      frontend::run_launch(spec, single_build(spec, device), device, single_reservation(spec), options);
  fmt::print(stderr, "{}", result.printed_text);
  if (arguments.has("json")) return run_json(result);
  return run_text(result) + (arguments.has("counters") ? '\n' + counters_text(result.statistics.counters) : "");
}

}  // namespace

Command run_command() {
  return {
      .name = "run",
      .operand = "FILE",
      .summary = "Run one launch and explain its time",
      .description = fmt::format("Runs one launch, and shows its time, its occupancy, how busy each unit was and "
                                 "what its waves waited for. {}",
                                 kFileHelp),
      .option_groups = {kernel_options(),
                        launch_options(),
                        budget_options(),
                        device_options(),
                        {"Output", {json_option(), {"counters", "", "Also list every counter"}}}},
      .examples = {"spmv.cl --global 163840 --local 256 --arg row_entries=20",
                   "gemm.toml --vgprs 64 --set cus=8 --json", "histogram.toml --mode functional --dump bins=bins.npy"},
      .run = run_one_launch};
}

}  // namespace gcnsim::tools
