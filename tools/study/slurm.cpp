#include "tools/study/slurm.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <thread>

#include "frontend/compiler/process.h"
#include "frontend/support/files.h"
#include "frontend/support/strings.h"
#include "isa/error.h"
#include "tools/study/slurm_site.h"

namespace gcnsim::tools {
namespace {

// The command comes as arguments, so no path is ever read by a shell. Its own --jobs comes later, and wins.
constexpr std::string_view kTaskScript = R"(#!/bin/sh
program=$1 command=$2
shift 2
exec "$program" "$command" --jobs="${{SLURM_CPUS_PER_TASK:-1}}" "$@" --shard="$SLURM_ARRAY_TASK_ID/{}"
)";

// Polls for the job's end, often at first for a short study, and then seldom to spare the cluster's controller.
void wait_for_job(const SlurmJob& job, const StudyOutput& output, const SlurmListener& listener) {
  using std::chrono::milliseconds;
  constexpr milliseconds kLongestPause{30'000};
  for (milliseconds pause{500}; job.is_queued(); pause = std::min(kLongestPause, pause + pause / 8)) {
    listener.progress(output.tally());
    std::this_thread::sleep_for(pause);
  }
}

SlurmJob submit(const std::vector<int>& shards, const std::filesystem::path& folder, const SlurmOptions& options) {
  const std::filesystem::path script = folder / "task.sh";
  frontend::write_file_atomically(script, {fmt::format(kTaskScript, options.tasks)});
  std::vector<std::string> command{
      "sbatch", "--job-name=gcnsim",
      fmt::format("--output={}/task-%a.log", frontend::replaced(folder.string(), "%", "%%"))};
  command.insert(command.end(), options.sbatch_options.begin(), options.sbatch_options.end());
  command.insert(command.end(), {"--parsable", "--array=" + array_ranges(shards), script.string()});
  command.insert(command.end(), options.command.begin(), options.command.end());
  const frontend::ProcessResult result = frontend::run_process(command);
  const std::optional<SlurmJob> job = SlurmJob::parse(result.output);
  if (!result.succeeded || !job) throw InputError("sbatch did not take the job:\n" + result.messages);
  return *job;
}

int tasks_within_limit(const SlurmOptions& options, const SlurmListener& listener) {
  const int most = most_array_tasks(options.sbatch_options);
  if (most < 1) throw InputError("this cluster takes no job arrays (MaxArraySize); submit a job for each --shard I/N");
  if (options.tasks <= most) return options.tasks;
  listener.tell(fmt::format("An array may have only {} tasks here, so the points are shared among those.", most));
  return most;
}

}  // namespace

std::string array_ranges(const std::vector<int>& numbers) {
  std::vector<std::string> ranges;
  for (auto first = numbers.begin(); first != numbers.end();) {
    auto last = std::adjacent_find(first, numbers.end(), [](int a, int b) { return b != a + 1; });
    if (last == numbers.end()) --last;
    ranges.push_back(first == last ? std::to_string(*first) : fmt::format("{}-{}", *first, *last));
    first = last + 1;
  }
  return fmt::format("{}", fmt::join(ranges, ","));
}

void run_on_slurm(const StudyOutput& output, SlurmOptions options, const SlurmListener& listener) {
  if (output.is_merged()) return;
  const std::filesystem::path folder = std::filesystem::absolute(output.parts_folder());
  const std::filesystem::path job_file = folder / "slurm-job";
  if (std::filesystem::exists(job_file)) {
    if (const auto earlier = SlurmJob::parse(frontend::read_text_file(job_file)); earlier && earlier->is_queued()) {
      listener.tell(fmt::format("Job {} is still in the queue; waiting for it.", earlier->label()));
      wait_for_job(*earlier, output, listener);
    }
  }

  options.tasks = tasks_within_limit(options, listener);
  const std::vector<int> shards = output.incomplete_shards(options.tasks);
  if (shards.empty()) return;
  std::filesystem::create_directories(folder);
  const SlurmJob job = submit(shards, folder, options);
  frontend::write_file_atomically(job_file, {job.parsable()});
  listener.tell(fmt::format("Submitted tasks {} of {} as job {}. It goes on if this command is stopped.",
                            array_ranges(shards), options.tasks, job.label()));
  wait_for_job(job, output, listener);

  if (const std::vector<int> left = output.incomplete_shards(options.tasks); !left.empty()) {
    throw std::runtime_error(
        fmt::format("tasks {} ended early; their logs are in {}, and the same command resubmits them",
                    array_ranges(left), folder.string()));
  }
}

}  // namespace gcnsim::tools
