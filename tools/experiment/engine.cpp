#include "tools/experiment/engine.h"

#include <algorithm>
#include <atomic>
#include <map>

#include "frontend/launch/bound_launch.h"
#include "frontend/runtime/recent_executables.h"
#include "frontend/support/stopwatch.h"
#include "tools/experiment/memory_gate.h"
#include "tools/experiment/parallel.h"

namespace gcnsim::tools {
namespace {

// Of two points with the same binary.
bool simulate_alike(const Point& one, const Point& other) {
  return one.request.run == other.request.run && one.request.launch == other.request.launch &&
         one.device == other.device && other.dumps.empty();
}

sim::Device device_of(const Point& point) { return point.device ? *point.device : launch_device(point.request); }

}  // namespace

ObservedRun Outcome::take() && {
  if (error) std::rethrow_exception(error);
  return std::move(observed).value();
}

std::string failure_of(const std::function<void()>& work, std::exception_ptr* error) {
  const auto failed = [&](const std::exception& cause) {
    if (error != nullptr) *error = std::current_exception();
    return cause.what();
  };
  try {
    work();
    return {};
  } catch (const InputError& cause) {
    return failed(cause);
  } catch (const Fault& cause) {
    return failed(cause);
  }
}

std::shared_ptr<const frontend::Executable> Engine::executable(frontend::CompileSpec spec, const isa::Target& target) {
  spec.budget = {};  // one executable serves every budget
  return executables_.get({spec, &target}, [&] {
    return reuse_ == Reuse::kAcrossEngines ? recent_executable(spec, target)
                                           : std::make_shared<const frontend::Executable>(spec, target, builds_);
  });
}

frontend::Build Engine::build_of(const Point& point, const sim::Device& device) {
  return point.build ? *point.build
                     : launch_build(*executable(point.request.compile, *device.target), point.request, &device);
}

void Engine::prepare(std::span<Point> points) {
  std::atomic<bool> any_is_long = false;
  in_parallel(options_, "Compiling", points.size(), [&](std::size_t job, const JobReport&) {
    Point& point = points[job];
    const sim::Device device = device_of(point);
    try {
      point.build = build_of(point, device);
    } catch (const frontend::BudgetError&) {
      return;  // it fails again, and is recorded, when it is evaluated
    }
    const auto size_up = [&] {
      sim::Gpu gpu(device);
      const frontend::BoundLaunch launch(gpu, point.request, *point.build, point.dumps);
      if (!any_is_long && launch.choose_mode() == sim::Mode::kSampled) any_is_long = true;
    };
    if (point.is_essential) {
      size_up();
    } else if (!point.request.run.mode && !any_is_long && point.build->meets_budget()) {
      failure_of(size_up);  // likewise
    }
  });
  for (Point& point : points)
    point.request.run.mode = point.request.run.mode.value_or(any_is_long ? sim::Mode::kSampled : sim::Mode::kTimed);
}

std::vector<Outcome> Engine::evaluate(std::string_view activity, std::span<const Point> points) {
  std::vector<Outcome> outcomes(points.size());
  std::vector<std::size_t> distinct;
  std::map<std::pair<frontend::Hash, std::optional<int>>, std::size_t> first_seen;
  for (std::size_t index = 0; index < points.size(); ++index) {
    const Point& point = points[index];
    if (point.build && point.build->meets_budget()) {
      const std::size_t first =
          first_seen.try_emplace({point.build->identity(), point.request.run.reserve_vgprs}, index).first->second;
      if (first != index && simulate_alike(points[first], point)) outcomes[index].same_as = first;
    }
    if (!outcomes[index].same_as) distinct.push_back(index);
  }
  evaluate(
      activity, distinct.size(), [&](std::size_t job) { return points[distinct[job]]; },
      [&](std::size_t job, Outcome outcome) { outcomes[distinct[job]] = std::move(outcome); });
  if (std::ranges::any_of(distinct,
                          [&](std::size_t index) { return !outcomes[index].observed && !outcomes[index].error; }))
    throw std::bad_alloc();

  for (std::size_t index = 0; index < points.size(); ++index) {
    const std::optional<std::size_t> twin = outcomes[index].same_as;
    if (!twin) continue;
    Outcome& outcome = outcomes[index] = outcomes[*twin];
    outcome.same_as = twin;
    outcome.build = points[index].build;
    if (!outcome.observed) continue;
    outcome.observed->run.build = outcome.build.value();
    outcome.observed->run.simulate_seconds = 0;
  }
  return outcomes;
}

void Engine::evaluate(std::string_view activity, std::size_t count, const std::function<Point(std::size_t)>& point_at,
                      const std::function<void(std::size_t, Outcome)>& deliver) {
  std::optional<MemoryGate> gate;
  if (options_.memory_limit) gate.emplace(*options_.memory_limit);
  in_parallel(options_, activity, count, [&](std::size_t job, const JobReport& report) {
    Outcome outcome;
    bool is_essential = false;
    const auto attempt = [&](const MemoryGate::Checkpoint& check_memory) {
      outcome = {};
      const auto work = [&] {
        Point point = point_at(job);
        // Threads run out of points as the last few start, and then help with those.
        if (const int threads = thread_count(options_); std::cmp_less_equal(count - job, threads))
          point.tuning.threads = threads;
        is_essential = point.is_essential;
        simulate(point, [&](double share) { check_memory(), report(share); }, outcome);
      };
      outcome.failure = failure_of(work, &outcome.error);
    };
    if (!gate) attempt([] {});
    if (gate && !gate->run(attempt)) return;
    if (outcome.error && is_essential) std::rethrow_exception(outcome.error);
    if (outcome.build && !outcome.build->meets_budget()) outcome.failure = outcome.build->budget_failure();
    deliver(job, std::move(outcome));
  });
}

void Engine::simulate(const Point& point, const JobReport& report, Outcome& outcome) {
  const sim::Device device = device_of(point);
  const frontend::Build& build = outcome.build.emplace(build_of(point, device));
  if (options_.on_build_notes && !point.build) options_.on_build_notes(build.notes);
  build.require_budget_met();

  std::vector<frontend::Teammate> team{{&point.request, build}};
  for (const std::shared_ptr<const frontend::Request>& other : point.request.run.with) {
    team.push_back({other.get(), build_of({.request = *other}, device)});
    team.back().build.require_budget_met();
  }
  sim::RunOptions options = point.tuning;
  options.progress = [&](std::uint64_t done, std::uint64_t total) {
    report(static_cast<double>(done) / static_cast<double>(total));
  };
  const frontend::Stopwatch stopwatch;
  outcome.observed = observe_launches(std::move(team), device, point.observation, options, point.dumps);
  // Includes making and freeing the device and its buffers, which is much of a small point's time.
  outcome.observed->run.simulate_seconds = stopwatch.seconds();
}

}  // namespace gcnsim::tools
