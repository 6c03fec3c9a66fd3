// How long a user waits for large jobs, and how that grows with threads and with the grid.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include "frontend/launch/bound_launch.h"
#include "tests/bench/meters.h"
#include "tests/bench/sections.h"
#include "tools/text/text.h"

namespace gcnsim::tools {
namespace {

// Runs gcnsim with an empty compile cache.
double first_run_seconds(const std::vector<std::string>& arguments) {
  const TemporaryFolder cache;
  std::vector<std::string> command{"env", "GCNSIM_CACHE_DIR=" + cache.path().string(), GCNSIM_PROGRAM};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return wall_seconds_of(command);
}

std::vector<std::string> large_gemm_sweep() {
  return {"sweep", std::string(GCNSIM_WORKLOADS) + "/gemm.cl", "--global=512,512", "--local=16,16", "--arg=n=4096"};
}

double sweep_seconds_on(int jobs) {
  std::vector<std::string> arguments = large_gemm_sweep();
  arguments.push_back(fmt::format("--jobs={}", jobs));
  return first_run_seconds(arguments);
}

struct ThreadPair {
  double one = 0;
  double two = 0;

  double speed_up() const { return one / two; }
};

// A shared host's speed drifts by more than the effect, so the runs alternate. In order of speed-up.
std::vector<ThreadPair> time_thread_pairs() {
  constexpr std::size_t kPairs = 5;
  std::vector<ThreadPair> pairs(kPairs);
  for (ThreadPair& pair : pairs) pair = {.one = sweep_seconds_on(1), .two = sweep_seconds_on(2)};
  std::ranges::sort(pairs, {}, &ThreadPair::speed_up);
  return pairs;
}

struct GridCost {
  double seconds = 0;
  double peak_megabytes = 0;
  double buffer_megabytes = 0;
};

// The mean over as many runs as make the same work at any size, so that the host disturbs each size alike.
GridCost time_fir(std::uint32_t times_the_grid) {
  const std::uint32_t runs = 20 / times_the_grid;
  constexpr std::uint32_t kOutputsPerItem = 16;
  constexpr std::uint32_t kTaps = 64;
  frontend::ParsedLaunch spec = open_workload("fir", kLargestDevice);
  const std::uint32_t samples = ((*spec.launch.global)[0] *= times_the_grid) * kOutputsPerItem;
  std::erase_if(spec.launch.args,
                [](const frontend::Assignment& arg) { return arg.name == "signal" || arg.name == "filtered"; });
  spec.launch.args.push_back({"signal", fmt::format("float[{}]:random", samples + kTaps)});
  spec.launch.args.push_back({"filtered", fmt::format("float[{}]:0", samples)});
  spec.run.mode = sim::Mode::kTimed;
  const sim::Device device = frontend::launch_device(spec);
  const frontend::Build build = frontend::launch_build(spec, *device.target);

  GridCost cost{.buffer_megabytes = buffer_megabytes(spec)};
  reset_peak_memory();
  for (std::uint32_t run = 0; run < runs; ++run) {
    cost.seconds += cpu_seconds_of([&] { frontend::run_launch(spec, build, device); }) / runs;
  }
  cost.peak_megabytes = peak_megabytes();
  return cost;
}

}  // namespace

std::string bench_full_size(WorkloadNames /*names*/) {
  const double gemm = first_run_seconds(large_gemm_sweep());
  const double clpeak =
      first_run_seconds({"exec", "--mode=sampled", "--", "clpeak", "--use-event-timer", "--global-bandwidth",
                         "--compute-sp", "--compute-dp", "--compute-integer", "--compute-intfast"});
  Table table({{}, {"", Table::kRight}});
  table.add({"A default sweep of a 4096x4096x4096 SGEMM", fmt::format("{:.1f} s", gemm)});
  table.add({"clpeak's compute and bandwidth tests, sampled", fmt::format("{:.1f} s", clpeak)});
  return fmt::format("Wall-clock time on {} cores, compiling included.\n\n{}", std::thread::hardware_concurrency(),
                     table.text());
}

std::string bench_scaling(WorkloadNames /*names*/) {
  const std::vector<ThreadPair> pairs = time_thread_pairs();
  const ThreadPair median = pairs[pairs.size() / 2];
  const GridCost small = time_fir(1);
  const GridCost large = time_fir(10);
  return paragraph(fmt::format(
             "The large SGEMM sweep takes {:.1f} s on one thread and {:.1f} s on two: {:.2f} times as fast. That is "
             "the median of {} pairs, which gave {:.2f} to {:.2f}.",
             median.one, median.two, median.speed_up(), pairs.size(), pairs.front().speed_up(),
             pairs.back().speed_up())) +
         paragraph(fmt::format("Ten times the grid of fir takes {:.1f} times the CPU time when timed, and {:.1f} MB "
                               "more memory, where its buffers add {:.1f} MB.",
                               large.seconds / small.seconds, large.peak_megabytes - small.peak_megabytes,
                               large.buffer_megabytes - small.buffer_megabytes));
}

}  // namespace gcnsim::tools
