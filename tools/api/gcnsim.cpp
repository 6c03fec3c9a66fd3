#include "tools/api/gcnsim.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/device/plugins.h"
#include "frontend/launch/bound_arguments.h"
#include "frontend/launch/bound_launch.h"
#include "frontend/options/parsed_launch.h"
#include "tools/experiment/recommendation.h"
#include "tools/experiment/reruns.h"

namespace gcnsim {
namespace {

Result result_of(const frontend::RunResult& run, const std::vector<tools::WhatIf>& what_ifs = {}) {
  const frontend::Kernel& kernel = run.build.kernel;
  Result result{.kernel = kernel.name,
                .device = run.device.name,
                .mode = run.mode,
                .vgprs = kernel.vgprs,
                .agprs = kernel.agprs,
                .sgprs = kernel.sgprs,
                .lds_bytes = run.demand.lds_bytes,
                .scratch_bytes = kernel.scratch_bytes,
                .waves_per_cu = run.occupancy.waves_per_cu,
                .cycles = run.cycles(),
                .attribute = run.build.attribute,
                .output_hash = run.output_hash,
                .printed_text = run.printed_text,
                .notes = run.notes()};
  for (const sim::Counter& counter : sim::counters())
    result.counters.emplace(counter.key, counter.in(run.statistics.counters));
  for (const tools::WhatIf& outcome : what_ifs)
    if (outcome.failure.empty()) result.what_if.emplace(outcome.ideal->key, outcome.speed_up);
  for (const frontend::RunResult& launch : run.launches) result.launches.push_back(result_of(launch));
  result.slowdown = run.slowdown();
  if (run.mode == Mode::kFunctional) return result;
  result.seconds = run.seconds();
  result.bottleneck = tools::diagnose(run, what_ifs).finding.bottleneck;
  return result;
}

// Each array gets a buffer of its own, so the kernel would not see that two overlap, and one's results would be lost.
std::vector<Assignment> distinct_arrays(const LaunchSpec& launch) {
  std::vector<Assignment> arrays = launch.args;
  arrays.insert(arrays.end(), launch.buffers.begin(), launch.buffers.end());
  std::erase_if(arrays, [](const Assignment& array) { return array.input.empty(); });
  for (const Assignment& one : arrays) {
    for (const Assignment& other : arrays) {
      const auto ends_before = [](auto first, auto second) {
        return std::less_equal()(first.data() + first.size(), second.data());
      };
      if (&one == &other || one.output.empty() || ends_before(one.input, other.input) ||
          ends_before(other.input, one.input))
        continue;
      throw InputError(
          fmt::format(R"(the arrays of '{}' and '{}' overlap; put the memory in launch.buffers, and pass each "@NAME")",
                      one.name, other.name));
    }
  }
  return arrays;
}

}  // namespace

Assignment argument(std::string name, double number) { return {std::move(name), fmt::format("{:#}", number)}; }

void load_plugin(const std::filesystem::path& file) { frontend::load_plugin(file); }

Result run(const Request& request, const Options& options) {
  tools::Point point{.request = evaluated(request), .observation = options.observation, .dumps = options.dumps};
  std::vector<Assignment> arrays = distinct_arrays(request.launch);
  std::erase_if(arrays, [](const Assignment& array) { return array.output.empty(); });
  point.dumps.insert(point.dumps.end(), arrays.begin(), arrays.end());
  tools::Engine engine(options.host, tools::Engine::Reuse::kAcrossEngines);
  const auto report = std::make_shared<tools::RunReport>(investigate(engine, std::move(point), options.what_if));
  // Writes back last, since reruns read the caller's arrays too.
  for (const Assignment& array : arrays) report->run.kept->launch.arguments().write_back(array);
  report->run.kept.reset();
  Result result = result_of(report->run, report->experiments.what_ifs);
  result.report = report;
  return result;
}

SweepResult sweep(const Request& request, const RegisterLists& registers, const Options& options) {
  distinct_arrays(request.launch);
  tools::Engine engine(options.host, tools::Engine::Reuse::kAcrossEngines);
  SweepResult result{.report = std::make_shared<const tools::Sweep>(
                         tools::sweep(engine, evaluated(request), registers, options.dumps))};
  for (const tools::SweepPoint& point : result.report->points) {
    result.points.push_back({point.budget, point.reserve_vgprs,
                             point.run ? std::optional(result_of(*point.run)) : std::nullopt, point.failure});
  }
  result.best = result.points[result.report->best];
  const frontend::RunResult& advised = *recommend(*result.report).run;
  result.advice = result_of(advised);
  result.advised_local = advised.local;
  return result;
}

}  // namespace gcnsim
