#pragma once

#include <optional>

#include "frontend/launch/run_result.h"

// Telling sampled times apart.
namespace gcnsim::tools {

// A time, and by what share a full simulation's may differ.
struct TimeRange {
  double seconds = 0;
  double error = 0;

  double least() const { return seconds * (1 - error); }
  double most() const { return seconds * (1 + error); }
  // Whether sampling leaves their order open.
  bool overlaps(const TimeRange& other) const {
    return error + other.error > 0 && least() <= other.most() && other.least() <= most();
  }
};

TimeRange time_range(const frontend::RunResult& run);

// The sampling_care with which to run it again, after a run with `care`. Nothing if it can be known no better.
std::optional<double> greater_care(const sim::Statistics& statistics, double care);

}  // namespace gcnsim::tools
