#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/launch/launch.h"
#include "sim/launch/statistics.h"
#include "tools/analysis/observation.h"

// All times are cycles from the launch's start.
namespace gcnsim::tools {

// An interval that a wave spent at one instruction for one reason. Each Stall::kIssue is one execution.
struct Stretch {
  sim::Cycle start = 0;
  sim::Cycle cycles = 0;
  std::uint32_t instruction = 0;  // indexes its launch's Profile::instructions
  sim::Stall reason = sim::Stall::kIssue;
  std::optional<std::uint32_t> awaited;  // in a wait for memory, the access that ends it; indexed likewise
  bool began_earlier = false;            // than the window

  sim::Cycle end() const { return start + cycles; }
};

struct RecordedWave {
  std::uint64_t number = 0;  // in order of dispatch
  std::size_t launch = 0;    // of those that ran together
  sim::Dim3 group{};
  int index_in_group = 0;
  int cu = 0;
  int simd = 0;
  int slot = 0;  // free again once s_endpgm issues, so the next wave may overlap this one's last stores
  // It holds its registers from `start` to before `end`, either of which may lie outside the window.
  sim::Cycle start = 0;
  sim::Cycle end = 0;
  std::vector<Stretch> stretches;  // in order, without gaps, and cut to the window
};

// What each wave of some CUs did in each cycle of a window.
struct Recording {
  std::vector<int> cus;
  sim::Cycle start = 0;
  sim::Cycle end = 0;      // no later than the launch's
  bool cut_short = false;  // by Window::most_stretches
  // By launch. Each wave holds these VGPRs and SGPRs. Its group holds the LDS until its last wave ends.
  std::vector<sim::Footprint> held;
  std::vector<RecordedWave> waves;  // those resident in the window, in order of dispatch
};

}  // namespace gcnsim::tools
