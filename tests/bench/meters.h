#pragma once

#include <ctime>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/options/parsed_launch.h"

namespace gcnsim::tools {

inline constexpr double kMega = 1e6;
inline constexpr std::string_view kLargestDevice = "r9-nano";

// A launch file under workloads/, by its path there without ".toml".
frontend::ParsedLaunch open_workload(std::string_view name, std::string_view device);

// A workload at its compiler's own budget, or under one that makes it spill.
struct Case {
  std::string workload;
  std::optional<int> vgprs;

  std::string name() const { return vgprs ? workload + " at " + std::to_string(*vgprs) + " VGPRs" : workload; }
};
std::vector<Case> with_spilling_cases(std::span<const std::string> workloads);

double median(std::vector<double> values);
double geometric_mean(std::span<const double> values);

template <typename Work>
double cpu_seconds_of(Work work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

// Both run a program, which must succeed.
std::string output_of(const std::vector<std::string>& command);
double wall_seconds_of(const std::vector<std::string>& command);

void reset_peak_memory();
double peak_megabytes();
// Of the buffers to which the launch gives a size.
double buffer_megabytes(const frontend::ParsedLaunch& spec);

// Removed with all in it.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::filesystem::path path() const { return path_; }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "gcnsim-bench-XXXXXX";
};

}  // namespace gcnsim::tools
