#include "tools/analysis/what_if.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/launch/bound_launch.h"
#include "tools/analysis/contenders.h"
#include "tools/analysis/utilisation.h"

namespace gcnsim::tools {
namespace {

// A lift can make a kernel hang: one whose groups wait for each other needs all of them resident.
constexpr double kSlowestRerun = 4;

struct Rerun {
  std::size_t outcome;
  sim::Device device;
  double care = 1;
  sim::Statistics statistics;
};

void rerun(WhatIf& outcome, Rerun& job, const frontend::LaunchSpec& spec, const frontend::RunResult& run,
           const JobReport& report) {
  const sim::Device& device = job.device;
  const double device_share = share_of(device.cus, run.device.cus);
  sim::RunOptions options = reporting_to(report);
  options.sampling_care = job.care;
  const frontend::RunResult lifted =
      frontend::run_launch(rerun_spec(spec, run, device_share), run.build, device, single_reservation(spec), options);
  job.statistics = lifted.statistics;
  outcome.seconds = device.launch_seconds(0) + device.seconds(lifted.statistics.cycles) * device_share;
  outcome.same_output = lifted.completed_groups() != run.completed_groups() || lifted.output_hash == run.output_hash;
}

// Those with a notable gain whose place in the ranking sampling leaves open, each now with more care.
std::vector<Rerun*> contenders(std::vector<Rerun>& jobs, const std::vector<WhatIf>& outcomes, double seconds) {
  const auto range = [&](const Rerun& job) {
    return TimeRange{outcomes[job.outcome].seconds, job.statistics.is_estimate() ? job.statistics.sampling->error : 0};
  };
  std::vector<Rerun*> again;
  for (Rerun& job : jobs) {
    const auto is_rival = [&](const Rerun& other) {
      return &other != &job && range(other).overlaps(range(job)) &&
             seconds >= kNotableGain * std::min(range(job).seconds, range(other).seconds);
    };
    const std::optional<double> care = greater_care(job.statistics, job.care);
    if (!care || !outcomes[job.outcome].failure.empty() || std::ranges::none_of(jobs, is_rival)) continue;
    job.care = *care;
    again.push_back(&job);
  }
  return again;
}

}  // namespace

frontend::LaunchSpec rerun_spec(frontend::LaunchSpec spec, const frontend::RunResult& run, double device_share) {
  // An estimate is compared only with estimates. A run that could not be sampled was timed, and so are its reruns.
  spec.mode = run.statistics.is_estimate() ? sim::Mode::kSampled : sim::Mode::kTimed;
  spec.dumps.clear();
  spec.check = false;
  if (!spec.warm && spec.mode == sim::Mode::kTimed) {
    spec.max_cycles =
        static_cast<sim::Cycle>(kSlowestRerun * static_cast<double>(run.statistics.cycles) / device_share);
  }
  return spec;
}

std::vector<WhatIf> what_if(const frontend::LaunchSpec& spec, const frontend::RunResult& run,
                            const JobOptions& options) {
  if (run.mode == sim::Mode::kFunctional) throw InputError("--what-if compares times, and --mode functional has none");
  std::vector<WhatIf> outcomes;
  std::vector<Rerun> jobs;
  for (const Lift& lift : lifts()) {
    sim::Device device = run.device;
    WhatIf outcome{.lift = &lift, .applies = true};
    outcome.failure = failure_of([&] { outcome.applies = lift.apply(device, run); });
    outcome.seconds = device.launch_seconds(run.statistics.cycles);
    // The launch's fixed cost is added after the simulation, so that lift needs none.
    if (outcome.applies && outcome.failure.empty() && lift.relieves != Bottleneck::kLaunchOverhead)
      jobs.push_back({outcomes.size(), device});
    outcomes.push_back(std::move(outcome));
  }

  std::vector<Rerun*> pending;
  for (Rerun& job : jobs) pending.push_back(&job);
  for (; !pending.empty(); pending = contenders(jobs, outcomes, run.seconds())) {
    in_parallel(options, fmt::format("Lifting {} limits", pending.size()), pending.size(),
                [&](std::size_t job, const JobReport& report) {
                  WhatIf& outcome = outcomes[pending[job]->outcome];
                  outcome.failure = failure_of([&] { rerun(outcome, *pending[job], spec, run, report); });
                });
  }
  for (WhatIf& outcome : outcomes) outcome.speed_up = run.seconds() / outcome.seconds;
  std::ranges::stable_sort(outcomes, std::greater(), &WhatIf::speed_up);
  return outcomes;
}

}  // namespace gcnsim::tools
