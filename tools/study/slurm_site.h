#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

// What Slurm's own commands say of a site and its jobs.
namespace gcnsim::tools {

// A job's number with its cluster, since numbers are unique only within a cluster.
struct SlurmJob {
  std::string number;
  std::string cluster;  // empty for the one that commands reach by default

  // From "123" or "123;cluster", which is what `sbatch --parsable` prints and what parsable() gives.
  static std::optional<SlurmJob> parse(std::string_view text);
  std::string parsable() const { return cluster.empty() ? number : number + ';' + cluster; }
  std::string label() const { return cluster.empty() ? number : number + " on " + cluster; }

  // Throws std::runtime_error if squeue fails.
  bool is_queued() const;
};

// The most tasks, numbered from 1, that an array may have on every cluster to which sbatch could send it.
int most_array_tasks(std::span<const std::string> sbatch_options);

}  // namespace gcnsim::tools
