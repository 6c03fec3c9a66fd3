#include "tools/experiment/parallel.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "frontend/support/cancellation.h"
#include "sim/threads/host_threads.h"

namespace gcnsim::tools {

int thread_count(const JobOptions& options) { return options.jobs.value_or(sim::host_cores()); }

void in_parallel(const JobOptions& options, std::string_view activity, std::size_t jobs,
                 const std::function<void(std::size_t job, const JobReport&)>& work) {
  std::atomic<double> all_done = 0;
  std::atomic<std::size_t> next_job = 0;
  const auto run_job = [&](std::size_t job) {
    double done = 0;
    const JobReport report = [&](double share) {
      options.progress(activity, (all_done += share - std::exchange(done, share)) / static_cast<double>(jobs));
    };
    const frontend::Cancellation cancellation([&] { report(done); });
    work(job, report);
    report(1);
  };
  const auto take_jobs = [&](int /*runner*/) {
    try {
      for (std::size_t job = next_job++; job < jobs; job = next_job++) run_job(job);
    } catch (...) {
      next_job = jobs;
      throw;
    }
  };
  // Each job has a device of its own, so more at once than there are cores would only take memory.
  const int runners = static_cast<int>(std::min<std::size_t>(jobs, std::min(thread_count(options), sim::host_cores())));
  sim::with_threads(thread_count(options), [&] { sim::side_by_side(runners, take_jobs, sim::Idling::kHelps); });
}

}  // namespace gcnsim::tools
