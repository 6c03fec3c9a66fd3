#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "sim/device/device.h"
#include "sim/observer.h"

namespace gcnsim::sim {

enum class Mode : std::uint8_t { kTimed, kFunctional, kSampled };

// Timing this many wavefront instructions takes a few seconds.
inline constexpr std::uint64_t kWorthSampling = 30'000'000;

inline constexpr Cycle kDefaultMaxCycles = 4'000'000'000;

struct RunOptions {
  Mode mode = Mode::kTimed;
  std::optional<Cycle> max_cycles;  // replaces the watchdog's own limits
  // Off, every SIMD takes every turn. That is slow, and serves as the oracle for skipping.
  bool skip_idle_time = true;
  // Off, each instruction executes in the cycle that it issues, and not in a batch before.
  bool run_ahead = true;
  Observer* observer = nullptr;
  // Called now and then with how much of the work is done. It may throw, to abandon the run.
  std::function<void(std::uint64_t finished, std::uint64_t total)> progress;
};

}  // namespace gcnsim::sim
