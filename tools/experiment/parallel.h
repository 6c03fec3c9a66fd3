#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "tools/experiment/job_options.h"

// Runs compilations and simulations in parallel.
namespace gcnsim::tools {

// Called with the share of one job that is done.
using JobReport = std::function<void(double share)>;

int thread_count(const JobOptions& options);

// Calls `work` for each job from 0, which start in that order. Throws what one of them throws.
void in_parallel(const JobOptions& options, std::string_view activity, std::size_t jobs,
                 const std::function<void(std::size_t job, const JobReport&)>& work);

}  // namespace gcnsim::tools
