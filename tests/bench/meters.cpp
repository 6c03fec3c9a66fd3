#include "tests/bench/meters.h"

#include <fmt/core.h>
#include <malloc.h>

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

double wall_seconds_of(const std::vector<std::string>& command) {
  const frontend::Stopwatch stopwatch;
  const frontend::ProcessResult result = frontend::run_process(command);
  if (!result.succeeded) throw std::runtime_error(result.messages);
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
