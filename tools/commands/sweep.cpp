#include "tools/sweep/sweep.h"

#include <algorithm>

#include <fmt/core.h>

#include "tools/cli/launch_options.h"
#include "tools/cli/progress.h"
#include "tools/commands/commands.h"
#include "tools/views/json.h"
#include "tools/views/tables.h"

namespace gcnsim::tools {
namespace {

Sweep sweep_with_progress(const Arguments& arguments) {
  Progress progress;
  return sweep(read_launch(arguments), read_jobs(arguments, progress));
}

std::string sweep_budgets(const Arguments& arguments) {
  const Sweep result = sweep_with_progress(arguments);
  frontend::Build noted = result.best_run().build;
  for (const SweepPoint& point : result.points) {
    for (const std::string& note : point.notes) {
      if (std::ranges::count(noted.notes, note) == 0) noted.notes.push_back(note);
    }
  }
  print_notes(noted);
  return arguments.has("json") ? sweep_json(result) : sweep_text(result);
}

}  // namespace

Command sweep_command() {
  OptionGroup budgets = budget_options();
  for (Option& option : budgets.options) option.value = "N[,N...]";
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
                            {"Output", {json_option(), jobs_option()}}},
          .examples = {"spmv.cl --global 163840 --local 256 --arg row_entries=20",
                       "gemm.toml --device r9-nano --vgprs 40,48,64", "spmv.toml --reserve-vgprs 32,64,128,256"},
          .run = sweep_budgets};
}

}  // namespace gcnsim::tools
