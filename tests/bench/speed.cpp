// How fast the simulator runs the workloads, on one thread, beside a bare interpreter.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "frontend/compiler/process.h"
#include "frontend/launch/bound_launch.h"
#include "tests/bench/meters.h"
#include "tests/bench/sections.h"
#include "tools/cli/progress.h"
#include "tools/text/text.h"

namespace gcnsim::tools {
namespace {

constexpr int kBaselineRuns = 3;

struct Speed {
  std::uint64_t instructions = 0;
  double millions_per_second = 0;
};

// The best of a few runs, which is the least flattering to the simulator.
double baseline_millions_per_second() {
  double best = 0;
  for (int run = 0; run < kBaselineRuns; ++run) {
    best = std::max(best, std::stod(frontend::run_process(std::vector<std::string>{GCNSIM_CEILING}).output));
  }
  return best;
}

// Counts everything but compiling: setting up the device, filling buffers, simulating and hashing the output.
Speed measure(frontend::ParsedLaunch spec, const frontend::Build& build, const sim::Device& device, sim::Mode mode) {
  spec.run.mode = mode;
  std::uint64_t instructions = 0;
  const double seconds =
      cpu_seconds_of([&] { instructions = frontend::run_launch(spec, build, device).statistics.instructions; });
  return {instructions, static_cast<double>(instructions) / kMega / seconds};
}

}  // namespace

std::string bench_speed(WorkloadNames names) {
  using enum Table::Align;
  Table table({{"workload"},
               {"instructions", kRight},
               {"timed", kRight},
               {"of baseline", kRight},
               {"functional", kRight},
               {"of baseline", kRight},
               {"peak MB", kRight},
               {"buffers MB", kRight}});
  Progress progress;
  const double baseline = baseline_millions_per_second();
  const auto millions = [](double speed) { return fmt::format("{:.2f}", speed); };
  const auto ratio = [&](double speed) { return fmt::format("1/{:.1f}", baseline / speed); };

  const auto count = static_cast<double>(names.size());
  double timed_mean = 1;
  double functional_mean = 1;
  double done = 0;
  for (const std::string& name : names) {
    progress.report("Measuring", done++ / count);
    const frontend::ParsedLaunch spec = open_workload(name, kLargestDevice);
    const sim::Device device = frontend::launch_device(spec);
    const frontend::Build build = frontend::launch_build(spec, *device.target);

    reset_peak_memory();
    const auto [instructions, timed] = measure(spec, build, device, sim::Mode::kTimed);
    const double functional = measure(spec, build, device, sim::Mode::kFunctional).millions_per_second;
    timed_mean *= std::pow(timed, 1 / count);
    functional_mean *= std::pow(functional, 1 / count);
    table.add({name, grouped(instructions), millions(timed), ratio(timed), millions(functional), ratio(functional),
               fmt::format("{:.0f}", peak_megabytes()), fmt::format("{:.0f}", buffer_megabytes(spec))});
  }
  table.add({"geometric mean", "", millions(timed_mean), ratio(timed_mean), millions(functional_mean),
             ratio(functional_mean), "", ""});
  return fmt::format(
      "Millions of wavefront instructions per CPU-second, on {} and one thread.\n"
      "The baseline, a bare interpreter with no operand modes, memory or timing, does {:.1f}.\n\n{}",
      kLargestDevice, baseline, table.text());
}

}  // namespace gcnsim::tools
