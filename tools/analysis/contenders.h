#pragma once

#include <cmath>
#include <optional>

#include "frontend/launch/run_result.h"

// Telling times apart.
namespace gcnsim::tools {

// About the median error in docs/internals/accuracy.md. A smaller gain from other code may not be there on hardware.
inline constexpr double kModelError = 0.1;

// A time, and by what share a full simulation's may differ.
struct TimeRange {
  double seconds = 0;
  double error = 0;

  // Whether sampling leaves their order open. The two errors are independent.
  bool overlaps(const TimeRange& other) const {
    const double doubt = std::hypot(seconds * error, other.seconds * other.error);
    return doubt > 0 && std::abs(seconds - other.seconds) <= doubt;
  }
};

TimeRange time_range(const frontend::RunResult& run);

// The sampling_care with which to run it again, after a run with `care`. Nothing if it can be known no better.
std::optional<double> greater_care(const sim::Statistics& statistics, double care);

}  // namespace gcnsim::tools
