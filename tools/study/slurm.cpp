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

namespace gcnsim::tools {
namespace {

// The command comes as arguments, so no path is ever read by a shell. Its own --jobs comes later, and wins.
constexpr std::string_view kTaskScript = R"(#!/bin/sh
program=$1 command=$2
shift 2
exec "$program" "$command" --jobs="${{SLURM_CPUS_PER_TASK:-1}}" "$@" --shard="$SLURM_ARRAY_TASK_ID/{}"
)";

bool is_queued(const std::string& job) {
  const std::vector<std::string> command{"squeue", "--me", "--noheader", "--format=%F"};
  const frontend::ProcessResult queue = frontend::run_process(command);
  if (!queue.succeeded) {
    throw std::runtime_error(fmt::format("squeue failed; job {} goes on, and the same command waits for it again:\n{}",
                                         job, queue.messages));
  }
  return frontend::contains('\n' + queue.output, '\n' + job + '\n');
}

// A cluster's controller should not be asked often, and a short study should not wait long.
void wait_for_job(const std::string& job, const StudyOutput& output, const SlurmListener& listener) {
  using std::chrono::milliseconds;
  constexpr milliseconds kLongestPause{30'000};
  for (milliseconds pause{500}; is_queued(job); pause = std::min(kLongestPause, pause + pause / 8)) {
    listener.progress(output.tally());
    std::this_thread::sleep_for(pause);
  }
}

std::string submit(const std::vector<int>& shards, const std::filesystem::path& folder, const SlurmOptions& options) {
  const std::filesystem::path script = folder / "task.sh";
  frontend::write_file_atomically(script, {fmt::format(kTaskScript, options.tasks)});
  std::vector<std::string> command{
      "sbatch", "--job-name=gcnsim",
      fmt::format("--output={}/task-%a.log", frontend::replaced(folder.string(), "%", "%%"))};
  command.insert(command.end(), options.sbatch_options.begin(), options.sbatch_options.end());
  command.insert(command.end(), {"--parsable", "--array=" + array_ranges(shards), script.string()});
  command.insert(command.end(), options.command.begin(), options.command.end());
  const frontend::ProcessResult result = frontend::run_process(command);
  std::string job = result.output.substr(0, result.output.find_first_not_of("0123456789"));
  if (!result.succeeded || job.empty()) throw InputError("sbatch did not take the job:\n" + result.messages);
  return job;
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

void run_on_slurm(const StudyOutput& output, const SlurmOptions& options, const SlurmListener& listener) {
  if (output.is_merged()) return;
  const std::filesystem::path folder = std::filesystem::absolute(output.parts_folder());
  const std::filesystem::path job_file = folder / "slurm-job";
  if (std::filesystem::exists(job_file)) {
    if (const std::string earlier = frontend::read_text_file(job_file); is_queued(earlier)) {
      listener.tell(fmt::format("Job {} is still in the queue; waiting for it.", earlier));
      wait_for_job(earlier, output, listener);
    }
  }

  const std::vector<int> shards = output.incomplete_shards(options.tasks);
  if (shards.empty()) return;
  std::filesystem::create_directories(folder);
  const std::string job = submit(shards, folder, options);
  frontend::write_file_atomically(job_file, {job});
  listener.tell(fmt::format("Submitted tasks {} of {} as job {}. It goes on if this command is stopped.",
                            array_ranges(shards), options.tasks, job));
  wait_for_job(job, output, listener);

  if (const std::vector<int> left = output.incomplete_shards(options.tasks); !left.empty()) {
    throw std::runtime_error(
        fmt::format("tasks {} ended early; their logs are in {}, and the same command resubmits them",
                    array_ranges(left), folder.string()));
  }
}

}  // namespace gcnsim::tools
