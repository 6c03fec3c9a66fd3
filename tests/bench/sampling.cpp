// Sampled against full simulation, on launches long enough to be sampled.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "frontend/device/device_file.h"
#include "tests/bench/meters.h"
#include "tests/bench/sections.h"
#include "tools/cli/progress.h"
#include "tools/experiment/sweep.h"
#include "tools/text/text.h"

namespace gcnsim::tools {
namespace {

Sweep sweep_three_budgets(const std::string& name, sim::Mode mode) {
  frontend::ParsedLaunch spec = open_workload("large/" + name, frontend::kDefaultDevice);
  spec.registers.vgprs = {24, 64};
  spec.run.mode = mode;
  Engine engine;
  return sweep(engine, spec, spec.registers);
}

double cycles_of(const SweepPoint& point) { return static_cast<double>(point.run->statistics.cycles); }

std::string hundredths(double share) { return fmt::format("{:.1f}%", 100 * share); }

}  // namespace

std::string bench_sampling(WorkloadNames names) {
  using enum Table::Align;
  Table table({{"workload"},
               {"instructions", kRight},
               {"timed", kRight},
               {"own", kRight},
               {"24", kRight},
               {"64", kRight},
               {"expected", kRight},
               {"pick loses", kRight}});
  Progress progress;
  std::vector<double> errors;
  double worst_loss = 0;
  double done = 0;
  for (const std::string& name : names) {
    progress.report("Timing large launches in full", done++ / static_cast<double>(names.size()));
    const Sweep full = sweep_three_budgets(name, sim::Mode::kTimed);
    const Sweep sampled = sweep_three_budgets(name, sim::Mode::kSampled);
    std::vector<std::string> cells{name, grouped(full.baseline().statistics.instructions),
                                   percent(sampled.baseline().statistics.sampling->timed_share, 1)};
    double expected = 0;
    for (std::size_t point = 0; point < full.points.size(); ++point) {
      const auto& run = sampled.points[point].run;
      if (!run || !run->statistics.is_estimate()) {
        cells.emplace_back(run ? "in full" : "not met");
        continue;
      }
      const double error = cycles_of(sampled.points[point]) / cycles_of(full.points[point]) - 1;
      errors.push_back(std::abs(error));
      expected = std::max(expected, run->statistics.sampling->error);
      cells.push_back(fmt::format("{:+.1f}%", 100 * error));
    }
    const double loss = cycles_of(full.points[sampled.best]) / cycles_of(full.points[full.best]) - 1;
    worst_loss = std::max(worst_loss, loss);
    cells.insert(cells.end(), {hundredths(expected), hundredths(loss)});
    table.add(cells);
  }
  if (errors.empty()) throw std::runtime_error("no launch was sampled");
  return fmt::format(
      "Error of sampled cycles on {}, with the compiler's own choice and budgets of 24 and 64 VGPRs.\n\n{}\n"
      "Over {} samples the mean error is {} and the worst {}. The budget picked is at most {} slower than the best.\n",
      frontend::kDefaultDevice, table.text(), errors.size(),
      hundredths(std::reduce(errors.begin(), errors.end()) / static_cast<double>(errors.size())),
      hundredths(std::ranges::max(errors)), hundredths(worst_loss));
}

}  // namespace gcnsim::tools
