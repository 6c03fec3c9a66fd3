#include "tools/analysis/what_if.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/launch/bound_launch.h"
#include "tools/analysis/utilisation.h"

namespace gcnsim::tools {
namespace {

// A lift can make a kernel hang: one whose groups wait for each other needs all of them resident.
constexpr double kSlowestRerun = 4;

void rerun(WhatIf& outcome, frontend::LaunchSpec spec, const frontend::RunResult& run, const sim::Device& device,
           const JobReport& report) {
  const double device_share = share_of(device.cus, run.device.cus);
  // An estimate is compared only with estimates. A run that could not be sampled was timed, and so are its reruns.
  spec.mode = run.statistics.is_estimate() ? sim::Mode::kSampled : sim::Mode::kTimed;
  spec.dumps.clear();
  spec.check = false;
  if (!spec.warm && spec.mode == sim::Mode::kTimed) {
    spec.max_cycles =
        static_cast<sim::Cycle>(kSlowestRerun * static_cast<double>(run.statistics.cycles) / device_share);
  }
  const frontend::RunResult lifted =
      frontend::run_launch(spec, run.build, device, single_reservation(spec), reporting_to(report));
  outcome.seconds = device.launch_seconds(0) + device.seconds(lifted.statistics.cycles) * device_share;
  outcome.same_output = lifted.completed_groups() != run.completed_groups() || lifted.output_hash == run.output_hash;
}

}  // namespace

std::vector<WhatIf> what_if(const frontend::LaunchSpec& spec, const frontend::RunResult& run,
                            const JobOptions& options) {
  if (run.mode == sim::Mode::kFunctional) throw InputError("--what-if compares times, and --mode functional has none");
  struct Job {
    std::size_t outcome;
    sim::Device device;
  };
  std::vector<WhatIf> outcomes;
  std::vector<Job> jobs;
  for (const Lift& lift : lifts()) {
    sim::Device device = run.device;
    const bool applies = lift.apply(device, run);
    // The launch's fixed cost is added after the simulation, so that lift needs none.
    if (applies && lift.relieves != Bottleneck::kLaunchOverhead) jobs.push_back({outcomes.size(), device});
    outcomes.push_back({.lift = &lift, .applies = applies, .seconds = device.launch_seconds(run.statistics.cycles)});
  }

  in_parallel(options, fmt::format("Lifting {} limits", jobs.size()), jobs.size(),
              [&](std::size_t job, const JobReport& report) {
                WhatIf& outcome = outcomes[jobs[job].outcome];
                outcome.failure = failure_of([&] { rerun(outcome, spec, run, jobs[job].device, report); });
              });
  for (WhatIf& outcome : outcomes) outcome.speed_up = run.seconds() / outcome.seconds;
  std::ranges::stable_sort(outcomes, std::greater(), &WhatIf::speed_up);
  return outcomes;
}

}  // namespace gcnsim::tools
