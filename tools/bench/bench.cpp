// Measures how fast the simulator runs the workloads, on one thread, beside a bare interpreter.
// Usage: gcnsim-bench [WORKLOAD...]
#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>

#include "frontend/arguments/buffer_value.h"
#include "frontend/launch/bound_launch.h"
#include "tools/cli/exit_status.h"
#include "tools/cli/progress.h"
#include "tools/views/text.h"

namespace gcnsim::tools {
namespace {

constexpr std::string_view kDevice = "r9-nano";
constexpr int kBaselineRuns = 3;
constexpr double kMega = 1e6;

struct Speed {
  std::uint64_t instructions = 0;
  double millions_per_second = 0;
};

// The best of a few runs, which is the least flattering to the simulator.
double baseline_millions_per_second() {
  double best = 0;
  for (int run = 0; run < kBaselineRuns; ++run) {
    const std::unique_ptr<FILE, int (*)(FILE*)> output(popen("'" GCNSIM_CEILING "'", "r"), pclose);
    double speed = 0;
    if (!output || std::fscanf(output.get(), "%lf", &speed) != 1) throw std::runtime_error("the baseline did not run");
    best = std::max(best, speed);
  }
  return best;
}

// Counts everything but compiling: setting up the device, filling buffers, simulating and hashing the output.
Speed measure(frontend::LaunchSpec spec, const frontend::Build& build, const sim::Device& device, sim::Mode mode) {
  spec.mode = mode;
  const std::clock_t start = std::clock();
  const std::uint64_t instructions = frontend::run_launch(spec, build, device).statistics.instructions;
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  return {instructions, static_cast<double>(instructions) / kMega / seconds};
}

void reset_peak_memory() {
  malloc_trim(0);
  if (!(std::ofstream("/proc/self/clear_refs") << "5" << std::flush))
    throw std::runtime_error("cannot reset the peak memory");
}

double peak_megabytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  double kibibytes = 0;
  if (!(status >> kibibytes)) throw std::runtime_error("cannot read the peak memory");
  return kibibytes * 1024 / kMega;
}

double buffer_megabytes(const frontend::LaunchSpec& spec) {
  double bytes = 0;
  for (const auto& [name, value] : spec.args) {
    if (frontend::describes_local(value) || !frontend::describes_buffer(value)) continue;
    bytes += static_cast<double>(frontend::parse_buffer(value, {}, 0).bytes.value_or(0));
  }
  return bytes / kMega;
}

std::vector<std::string> all_workloads() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(GCNSIM_WORKLOADS)) {
    if (entry.path().extension() == ".toml") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

std::string benchmark(const std::vector<std::string>& names) {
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
    frontend::LaunchSpec spec = frontend::open_launch(fmt::format("{}/{}.toml", GCNSIM_WORKLOADS, name));
    spec.device = kDevice;
    const sim::Device device = frontend::launch_device(spec);
    const frontend::Build build = frontend::KernelBuilder(spec, *device.target).build();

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
      kDevice, baseline, table.text());
}

}  // namespace
}  // namespace gcnsim::tools

int main(int argc, char** argv) {
  namespace tools = gcnsim::tools;
  return tools::exit_status_of("gcnsim-bench", [&] {
    std::cout << tools::benchmark(argc > 1 ? std::vector<std::string>(argv + 1, argv + argc) : tools::all_workloads());
  });
}
