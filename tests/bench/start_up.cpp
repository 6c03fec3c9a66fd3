// How long the README's first sweep takes, beside the last release.
#include <fmt/core.h>

#include <array>

#include "tests/bench/meters.h"
#include "tests/bench/sections.h"
#include "tools/text/text.h"

namespace gcnsim::tools {

std::string bench_start_up(WorkloadNames /*names*/) {
  constexpr int kRuns = 5;
  struct Times {
    const char* program;
    std::vector<double> cold;
    std::vector<double> warm;
  };
  std::array<Times, 2> both{{{GCNSIM_PROGRAM}, {GCNSIM_RELEASE}}};
  for (int run = 0; run < kRuns; ++run) {
    for (Times& times : both) {
      const TemporaryFolder cache;
      const std::vector<std::string> sweep{"env", "GCNSIM_CACHE_DIR=" + cache.path().string(), times.program, "sweep",
                                           std::string(GCNSIM_WORKLOADS) + "/tutorial/lbm.toml"};
      times.cold.push_back(wall_seconds_of(sweep));
      times.warm.push_back(wall_seconds_of(sweep));
    }
  }
  Table table({{"compile cache"}, {"now", Table::kRight}, {"release", Table::kRight}, {"share", Table::kRight}});
  for (const auto& [name, runs] : {std::pair("empty", &Times::cold), std::pair("full", &Times::warm)}) {
    const double now = median(both[0].*runs);
    const double before = median(both[1].*runs);
    table.add(
        {name, fmt::format("{:.2f} s", now), fmt::format("{:.2f} s", before), fmt::format("{:.2f}", now / before)});
  }
  return fmt::format("A sweep of tutorial/lbm.toml on every core, as the median of {} runs.\n\n{}", kRuns,
                     table.text());
}

}  // namespace gcnsim::tools
