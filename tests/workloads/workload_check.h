#pragma once

#include <cmath>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/launch/bound_launch.h"

namespace gcnsim::test {

// A value that the host computes, nearly exactly, as a sum of terms. The kernel's may differ by one unit
// roundoff of the terms' magnitudes for each rounding on the longest path from a term to the result, in
// whatever order it adds them.
struct Sum {
  long double value = 0;
  long double magnitude = 0;

  void add(long double term) {
    value += term;
    magnitude += std::abs(term);
  }
};

// Compares the start of a buffer with the host's values. T is float or double.
template <typename T>
void expect_sums(const frontend::BoundLaunch& launch, std::string_view buffer, const std::vector<Sum>& expected,
                 int roundings);
void expect_words(const frontend::BoundLaunch& launch, std::string_view buffer,
                  const std::vector<std::uint32_t>& expected);

// Runs a workload's launch file, shrunk to `global` with the scalars `args`, in timed mode on every built-in
// device, unconstrained and at 24 and 64 VGPRs. None may draw a finding
// from --check. `check` sees the buffers after each run.
void check_workload(std::string_view name, std::string_view global, const std::vector<frontend::Assignment>& args,
                    const std::function<void(const frontend::BoundLaunch&)>& check);

}  // namespace gcnsim::test
