#include "tools/study/slurm_site.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <stdexcept>
#include <vector>

#include "frontend/compiler/process.h"
#include "frontend/support/strings.h"

namespace gcnsim::tools {
namespace {

// Slurm's default, for a site that does not tell its own.
constexpr int kUsualMaxArraySize = 1001;

frontend::ProcessResult ask_slurm(std::string_view program, std::string_view cluster,
                                  std::initializer_list<const char*> words) {
  // Unsets these variables, with which a user's profile could hide a job from squeue.
  std::vector<std::string> command{"env"};
  for (const char* filter : {"ACCOUNT", "LICENSES", "NAMES", "PARTITION", "QOS", "STATES", "USERS"})
    command.push_back(fmt::format("--unset=SQUEUE_{}", filter));
  command.emplace_back(program);
  if (!cluster.empty()) command.push_back(fmt::format("--clusters={}", cluster));
  command.insert(command.end(), words.begin(), words.end());
  return frontend::run_process(command);
}

// As sbatch reads them: the last option wins, and then the environment. The long one may be cut to --cluster.
std::string chosen_clusters(std::span<const std::string> options) {
  std::string clusters;
  for (const char* variable : {"SBATCH_CLUSTERS", "SLURM_CLUSTERS"}) {
    if (const char* value = std::getenv(variable)) clusters = value;
  }
  for (std::size_t index = 0; index < options.size(); ++index) {
    const std::string& word = options[index];
    const std::string name = word.substr(0, word.starts_with("--") ? word.find('=') : 2);
    if (name != "-M" && name != "--clusters" && name != "--cluster") continue;
    if (name != word) {
      clusters = word.substr(name == "-M" ? name.size() : name.size() + 1);
    } else if (index + 1 < options.size()) {
      clusters = options[index + 1];
    }
  }
  return clusters;
}

int most_array_tasks_on(std::string_view cluster) {
  const std::string config = ask_slurm("scontrol", cluster, {"show", "config"}).output;
  const std::string_view size = frontend::split(frontend::text_after(config, "MaxArraySize", "\n"), "=").back();
  const int highest_index = frontend::parse_number<int>(size).value_or(kUsualMaxArraySize) - 1;
  const std::string_view tasks = frontend::text_after(config, "max_array_tasks=", ", \n");
  return std::min(highest_index, frontend::parse_number<int>(tasks).value_or(highest_index));
}

}  // namespace

std::optional<SlurmJob> SlurmJob::parse(std::string_view text) {
  // A site's wrapper around sbatch may print lines of its own.
  for (const std::string_view line : frontend::split(text, "\n")) {
    const std::vector<std::string_view> parts = frontend::split(line, ";");
    if (frontend::parse_number<unsigned>(parts.front()))
      return SlurmJob{std::string(parts.front()), std::string(parts.size() > 1 ? parts[1] : "")};
  }
  return std::nullopt;
}

bool SlurmJob::is_queued() const {
  // Without --all, it leaves out hidden partitions.
  const frontend::ProcessResult queue = ask_slurm("squeue", cluster, {"--me", "--all", "--noheader", "--format=%F"});
  if (!queue.succeeded) {
    throw std::runtime_error(fmt::format("squeue failed; job {} goes on, and the same command waits for it again:\n{}",
                                         label(), queue.messages));
  }
  return frontend::contains('\n' + queue.output, '\n' + number + '\n');
}

int most_array_tasks(std::span<const std::string> sbatch_options) {
  const std::string clusters = chosen_clusters(sbatch_options);
  int most = std::numeric_limits<int>::max();
  for (const std::string_view cluster : frontend::split(clusters, ","))
    most = std::min(most, most_array_tasks_on(cluster));
  return most;
}

}  // namespace gcnsim::tools
