#pragma once

#include <span>
#include <string>

// The benchmark's parts. Each measures the named workloads, if it has a use for them, and returns its report.
namespace gcnsim::tools {

using WorkloadNames = std::span<const std::string>;

std::string bench_speed(WorkloadNames names);
std::string bench_threads(WorkloadNames names);
std::string bench_start_up(WorkloadNames names);
std::string bench_oclgrind(WorkloadNames names);
std::string bench_sampling(WorkloadNames names);
std::string bench_full_size(WorkloadNames names);
std::string bench_scaling(WorkloadNames names);
std::string bench_study(WorkloadNames names);

}  // namespace gcnsim::tools
