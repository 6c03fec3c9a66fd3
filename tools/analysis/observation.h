#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

namespace gcnsim::tools {

// The part of a launch to record cycle by cycle. Times are cycles from the launch's start.
struct Window {
  std::vector<int> cus{0};
  std::int64_t start = 0;
  std::int64_t cycles = 20'000;
  std::size_t most_stretches = 200'000;  // the window ends early rather than hold more
  std::optional<double> start_share;     // of the launch's cycles, in place of `start`; it costs a second run
};

// What to find out about a launch, beyond its result.
struct Observation {
  bool profile = false;
  std::optional<Window> window;        // this brings a profile too, whose instructions a recording names
  std::filesystem::path memory_trace;  // a file to write each access of DRAM to
};

}  // namespace gcnsim::tools
