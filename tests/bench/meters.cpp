#include "tests/bench/meters.h"

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "frontend/arguments/buffer_value.h"
#include "frontend/compiler/process.h"
#include "frontend/support/stopwatch.h"

namespace gcnsim::tools {

frontend::ParsedLaunch open_workload(std::string_view name, std::string_view device) {
  frontend::ParsedLaunch spec = frontend::open_launch(fmt::format("{}/{}.toml", GCNSIM_WORKLOADS, name));
  spec.run.device = device;
  return spec;
}

std::vector<Case> with_spilling_cases(std::span<const std::string> workloads) {
  constexpr int kTightBudget = 24;
  std::vector<Case> cases;
  for (const std::string& workload : workloads) {
    cases.push_back({workload});
    if (workload.starts_with("gemm")) cases.push_back({workload, kTightBudget});
  }
  return cases;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.at(values.size() / 2);
}

double geometric_mean(std::span<const double> values) {
  double logarithms = 0;
  for (const double value : values) logarithms += std::log(value);
  return std::exp(logarithms / static_cast<double>(values.size()));
}

std::string output_of(const std::vector<std::string>& command) {
  frontend::ProcessResult result = frontend::run_process(command);
  if (!result.succeeded) throw std::runtime_error(result.messages);
  return std::move(result.output);
}

double wall_seconds_of(const std::vector<std::string>& command) {
  const frontend::Stopwatch stopwatch;
  output_of(command);
  return stopwatch.seconds();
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

double buffer_megabytes(const frontend::ParsedLaunch& spec) {
  double bytes = 0;
  for (const auto& [name, value, place, input, output] : spec.launch.args) {
    if (frontend::describes_local(value) || !frontend::describes_buffer(value)) continue;
    bytes += static_cast<double>(frontend::parse_buffer(value, {}, 0).bytes.value_or(0));
  }
  return bytes / kMega;
}

TemporaryFolder::TemporaryFolder() {
  if (mkdtemp(path_.data()) == nullptr) throw std::system_error(errno, std::generic_category(), path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace gcnsim::tools
