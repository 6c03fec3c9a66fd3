#include "tools/sweep/jobs.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <utility>
#include <vector>

#include "isa/error.h"

namespace gcnsim::tools {

namespace {

// Those that this process may use, which under Slurm or taskset are fewer than the machine's.
int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                         : static_cast<int>(std::thread::hardware_concurrency());
}

}  // namespace

void in_parallel(const JobOptions& options, std::string_view activity, std::size_t jobs,
                 const std::function<void(std::size_t job, const JobReport&)>& work) {
  std::atomic<double> all_done = 0;
  std::atomic<std::size_t> next_job = 0;
  const auto run_job = [&](std::size_t job) {
    double done = 0;
    const JobReport report = [&](double share) {
      options.progress(activity, (all_done += share - std::exchange(done, share)) / static_cast<double>(jobs));
    };
    work(job, report);
    report(1);
  };
  const auto take_jobs = [&] {
    try {
      for (std::size_t job = 0; (job = next_job++) < jobs;) run_job(job);
    } catch (...) {
      next_job = jobs;
      throw;
    }
  };
  const int cores = usable_cores();
  const std::size_t threads = std::min<std::size_t>(std::min(options.jobs.value_or(cores), cores), jobs);
  std::vector<std::future<void>> others;
  while (others.size() + 1 < threads) others.push_back(std::async(std::launch::async, take_jobs));
  take_jobs();
  for (std::future<void>& other : others) other.get();
}

sim::RunOptions reporting_to(const JobReport& report) {
  return {.progress = [&report](std::uint64_t done, std::uint64_t total) {
    report(static_cast<double>(done) / static_cast<double>(total));
  }};
}

std::string failure_of(const std::function<void()>& work) {
  try {
    work();
    return {};
  } catch (const InputError& error) {
    return error.what();
  } catch (const Fault& fault) {
    return fault.what();
  }
}

}  // namespace gcnsim::tools
