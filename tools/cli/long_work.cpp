#include "tools/cli/long_work.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "frontend/support/limits.h"
#include "frontend/support/shell_words.h"
#include "isa/error.h"
#include "tools/cli/progress.h"

namespace gcnsim::tools {
namespace {

constexpr int kUsualTasks = 16;

}  // namespace

frontend::SignalCleanup note_for_interruption() {
  return frontend::SignalCleanup([] { std::fwrite(kCarryOn.data(), 1, kCarryOn.size(), stderr); });
}

OptionGroup cluster_options() {
  return {"On a cluster",
          {{"slurm", "", "Submit what is missing as a Slurm job array, wait for it, and merge"},
           {"tasks", "N", fmt::format("Tasks in the array (default: {}, or one for each point)", kUsualTasks)},
           {"sbatch", "OPTIONS", "Pass these on to sbatch, as in --sbatch='-p long -c 8'"}}};
}

std::optional<SlurmOptions> read_slurm(const Arguments& arguments, std::uint64_t points,
                                       std::span<const std::string> words) {
  if (!arguments.has("slurm")) {
    if (arguments.has("tasks") || arguments.has("sbatch")) throw InputError("--tasks and --sbatch need --slurm");
    return {};
  }
  if (arguments.has("shard")) throw InputError("--slurm makes its own shards; --tasks says how many");
  const int tasks = arguments.count("tasks", 1, frontend::kMaxShards).value_or(kUsualTasks);
  SlurmOptions slurm{.tasks = static_cast<int>(std::min<std::uint64_t>(tasks, points)),
                     .command = {std::filesystem::canonical("/proc/self/exe").string()}};
  slurm.command.insert(slurm.command.end(), words.begin(), words.end());
  for (const std::string& file : arguments.values("plugin"))
    slurm.command.push_back("--plugin=" + std::filesystem::absolute(file).string());
  for (const std::string& text : arguments.values("sbatch"))
    std::ranges::copy(frontend::split_words(text), std::back_inserter(slurm.sbatch_options));
  return slurm;
}

void submit_and_wait(const StudyOutput& output, const SlurmOptions& slurm) {
  Progress progress;
  const auto tell = [](std::string_view message) { fmt::print(stderr, "gcnsim: {}\n", message); };
  const auto report = [&](const StudyTally& done) {
    progress.report("Waiting for Slurm", static_cast<double>(done.finished) / static_cast<double>(done.points));
  };
  run_on_slurm(output, slurm, {.tell = tell, .progress = report});
}

}  // namespace gcnsim::tools
