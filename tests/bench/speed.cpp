// How fast the simulator runs the workloads on one thread, beside a bare interpreter and the last release.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "tests/bench/meters.h"
#include "tests/bench/sections.h"
#include "tools/cli/progress.h"
#include "tools/text/text.h"

namespace gcnsim::tools {
namespace {

// The host's speed drifts, so the programs take turns, and each is judged by its best run.
constexpr int kRuns = 5;

struct Contender {
  const char* program;
  const char* mode;
};
constexpr std::array<Contender, 4> kContenders{{{GCNSIM_PROGRAM, "timed"},
                                                {GCNSIM_RELEASE, "timed"},
                                                {GCNSIM_PROGRAM, "functional"},
                                                {GCNSIM_RELEASE, "functional"}}};
using Speeds = std::array<double, kContenders.size()>;

double millions_per_second(const Contender& contender, const Case& launch) {
  std::vector<std::string> command{contender.program,
                                   "run",
                                   fmt::format("{}/{}.toml", GCNSIM_WORKLOADS, launch.workload),
                                   fmt::format("--device={}", kLargestDevice),
                                   fmt::format("--mode={}", contender.mode),
                                   "--json"};
  // The release has only one thread for a launch.
  if (contender.program == std::string_view(GCNSIM_PROGRAM)) command.emplace_back("--jobs=1");
  if (launch.vgprs) command.push_back(fmt::format("--vgprs={}", *launch.vgprs));
  const auto result = nlohmann::json::parse(output_of(command));
  return result.at("instructions").get<double>() / kMega / result.at("host").at("simulate_seconds").get<double>();
}

Speeds best_speeds(const Case& launch) {
  Speeds best{};
  for (int run = 0; run < kRuns; ++run) {
    for (std::size_t index = 0; index < best.size(); ++index)
      best[index] = std::max(best[index], millions_per_second(kContenders[index], launch));
  }
  return best;
}

}  // namespace

std::string bench_speed(WorkloadNames names) {
  const std::vector<Case> cases = with_spilling_cases(names);
  std::vector<Speeds> speeds;
  double baseline = 0;
  Progress progress;
  for (const Case& launch : cases) {
    progress.report("Measuring", static_cast<double>(speeds.size()) / static_cast<double>(cases.size()));
    baseline = std::max(baseline, std::stod(output_of({GCNSIM_CEILING})));
    speeds.push_back(best_speeds(launch));
  }

  using enum Table::Align;
  Table table({{"workload"},
               {"timed", kRight},
               {"of baseline", kRight},
               {"of release", kRight},
               {"functional", kRight},
               {"of baseline", kRight},
               {"of release", kRight}});
  const auto add_row = [&](const std::string& name, const Speeds& row) {
    const auto [timed, timed_before, functional, functional_before] = row;
    table.add({name, fmt::format("{:.1f}", timed), fmt::format("1/{:.1f}", baseline / timed),
               fmt::format("{:.2f}x", timed / timed_before), fmt::format("{:.0f}", functional),
               fmt::format("{:.2f}x", functional / baseline), fmt::format("{:.2f}x", functional / functional_before)});
  };
  for (std::size_t index = 0; index < cases.size(); ++index) add_row(cases[index].name(), speeds[index]);
  Speeds means{};
  for (std::size_t contender = 0; contender < means.size(); ++contender) {
    std::vector<double> column;
    for (std::size_t index = 0; index < cases.size(); ++index)
      if (!cases[index].vgprs) column.push_back(speeds[index][contender]);
    means[contender] = geometric_mean(column);
  }
  add_row("geometric mean, without budgets", means);
  return fmt::format(
      "Millions of wavefront instructions a second, on {} and one thread.\n"
      "The baseline, a bare interpreter with no operand modes, memory or timing, does {:.1f}.\n\n{}",
      kLargestDevice, baseline, table.text());
}

}  // namespace gcnsim::tools
