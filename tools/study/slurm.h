#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/study/output.h"

namespace gcnsim::tools {

struct SlurmOptions {
  int tasks = 1;
  std::vector<std::string> sbatch_options;
  // What each task runs, with absolute paths. It gets --shard after these words.
  std::vector<std::string> command;
};

struct SlurmListener {
  std::function<void(std::string_view message)> tell;
  std::function<void(const StudyTally&)> progress;
};

// Submits the shards that lack points as one job array, and waits for it. An array that an earlier command left in
// the queue is waited for first. There are fewer shards than `options.tasks` if the site allows no more.
// Throws InputError if sbatch refuses the job, and std::runtime_error if points are still missing at the end.
void run_on_slurm(const StudyOutput& output, SlurmOptions options, const SlurmListener& listener);

// "1-3,7", from ascending numbers.
std::string array_ranges(const std::vector<int>& numbers);

}  // namespace gcnsim::tools
