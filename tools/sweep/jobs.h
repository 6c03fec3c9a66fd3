#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "sim/run_options.h"

// Compilations and simulations side by side.
namespace gcnsim::tools {

struct JobOptions {
  std::optional<int> jobs;  // every core if absent
  // Called from any thread, with the share of the activity that is done.
  std::function<void(std::string_view activity, double share)> progress = [](std::string_view, double) {};
};

// Takes the share of one job that is done.
using JobReport = std::function<void(double share)>;

// Calls `work` for each job from 0, which start in that order. Throws what one of them throws.
void in_parallel(const JobOptions& options, std::string_view activity, std::size_t jobs,
                 const std::function<void(std::size_t job, const JobReport&)>& work);

// For a simulation that is the whole of a job. `report` must outlive it.
sim::RunOptions reporting_to(const JobReport& report);

// The message of the InputError or Fault that `work` throws; empty if it succeeds.
std::string failure_of(const std::function<void()>& work);

}  // namespace gcnsim::tools
