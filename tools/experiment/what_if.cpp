#include <fmt/core.h>

#include <algorithm>

#include "tools/analysis/contenders.h"
#include "tools/analysis/utilisation.h"
#include "tools/experiment/reruns.h"

namespace gcnsim::tools {
namespace {

struct Rerun {
  std::size_t outcome;
  Point point;
  sim::Statistics statistics;
};

// The reruns with a notable gain that sampling cannot yet rank. Raises the sampling_care of each.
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
    const std::optional<double> care = greater_care(job.statistics, job.point.tuning.sampling_care);
    if (!care || !outcomes[job.outcome].failure.empty() || std::ranges::none_of(jobs, is_rival)) continue;
    job.point.tuning.sampling_care = *care;
    again.push_back(&job);
  }
  return again;
}

}  // namespace

Point rerun_point(frontend::Request request, const frontend::RunResult& run, double device_share) {
  // Limits a rerun's cycles, as a change can hang a kernel whose groups wait for each other and must all be resident.
  constexpr double kSlowestRerun = 4;
  frontend::RunSpec& spec = request.run;
  // An estimate is compared only with estimates. A run that could not be sampled was timed, and so are its reruns.
  spec.mode = run.statistics.is_estimate() ? sim::Mode::kSampled : sim::Mode::kTimed;
  spec.check = false;
  if (!spec.warm && spec.mode == sim::Mode::kTimed)
    spec.max_cycles =
        static_cast<sim::Cycle>(kSlowestRerun * static_cast<double>(run.statistics.cycles) / device_share);
  return {.request = std::move(request), .device = std::make_shared<sim::Device>(run.device), .build = run.build};
}

std::vector<WhatIf> what_if(Engine& engine, const frontend::Request& request, const frontend::RunResult& run) {
  if (run.mode == sim::Mode::kFunctional) throw InputError("--what-if compares times, and --mode functional has none");
  std::vector<WhatIf> outcomes;
  std::vector<Rerun> jobs;
  for (const Idealisation& ideal : idealisations()) {
    if (!run.device.target->has(ideal.needs)) continue;
    sim::Device device = run.device;
    WhatIf outcome{.ideal = &ideal, .applies = true};
    outcome.failure = failure_of([&] { outcome.applies = ideal.apply(device, run); });
    outcome.seconds = device.launch_seconds(run.statistics.cycles);
    // The launch's fixed cost is added after the simulation, so removing it needs none.
    if (outcome.applies && outcome.failure.empty() && ideal.relieves != Bottleneck::kLaunchOverhead) {
      jobs.push_back({outcomes.size(), rerun_point(request, run, share_of(device.cus, run.device.cus))});
      jobs.back().point.device = std::make_shared<sim::Device>(device);
    }
    outcomes.push_back(std::move(outcome));
  }

  std::vector<Rerun*> pending;
  for (Rerun& job : jobs) pending.push_back(&job);
  for (; !pending.empty(); pending = contenders(jobs, outcomes, run.seconds())) {
    const auto record = [&](std::size_t job, const Outcome& rerun) {
      WhatIf& outcome = outcomes[pending[job]->outcome];
      outcome.failure = rerun.failure;
      if (!rerun.observed) return;
      const frontend::RunResult& ideal = rerun.observed->run;
      pending[job]->statistics = ideal.statistics;
      outcome.seconds = ideal.device.launch_seconds(0) +
                        ideal.device.seconds(ideal.statistics.cycles) * share_of(ideal.device.cus, run.device.cus);
      outcome.same_output = ideal.completed_groups() != run.completed_groups() || ideal.output_hash == run.output_hash;
    };
    engine.evaluate(
        fmt::format("Lifting {} limits", pending.size()), pending.size(),
        [&](std::size_t job) { return pending[job]->point; }, record);
  }
  for (WhatIf& outcome : outcomes) outcome.speed_up = run.seconds() / outcome.seconds;
  std::ranges::stable_sort(outcomes, std::greater(), &WhatIf::speed_up);
  return outcomes;
}

RunReport investigate(Engine& engine, Point point, bool wants_what_ifs) {
  if (wants_what_ifs && !(point.request.run.with.empty() && point.request.run.cus.empty()))
    throw InputError(
        "--what-if lifts the limits of a launch that has the whole device, so not with --with or --cu-mask");
  const auto observe = [&](const Point& wanted) {
    return std::move(engine.evaluate("Simulating", {&wanted, 1})[0]).take();
  };
  if (std::optional<Window>& window = point.observation.window; window && window->start_share) {
    const ObservedRun first =
        observe({.request = point.request, .device = point.device, .observation = {.profile = true}});
    window->start = static_cast<sim::Cycle>(
        *window->start_share *
        static_cast<double>(first.run.launches.empty() ? first.profile.value().cycles : first.run.cycles()));
    point.build = first.run.build;
  }
  RunReport report{observe(point)};
  if (wants_what_ifs) report.experiments.what_ifs = what_if(engine, point.request, report.run);
  if (const std::optional<RegisterCap> cap = register_cap(report.run))
    report.experiments.cap_trial = try_raising(engine, *cap, point.request, report.run);
  return report;
}

}  // namespace gcnsim::tools
