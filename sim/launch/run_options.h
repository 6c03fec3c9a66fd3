#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "isa/instruction/access.h"
#include "sim/device/device.h"
#include "sim/launch/mode.h"
#include "sim/launch/observer.h"

namespace gcnsim::sim {

// Timing this many wavefront instructions takes a few seconds.
inline constexpr std::uint64_t kWorthSampling = 30'000'000;
// And this many under half a minute, which is worth it to settle an order.
inline constexpr std::uint64_t kWorthTiming = 250'000'000;

inline constexpr Cycle kDefaultMaxCycles = 4'000'000'000;

// A care with which a sample leaps over nothing, and so has no error.
inline constexpr double kTimeEverything = std::numeric_limits<double>::infinity();

class SharedCensuses;

// What the caller's users call three settings, for the diagnoses that advise them.
struct SettingNames {
  std::string_view max_cycles = "a limit on cycles";
  std::string_view timed_mode = "the timed mode";
  std::string_view check = "the check";
};

struct RunOptions {
  Mode mode = Mode::kTimed;
  std::optional<Cycle> max_cycles;  // replaces the watchdog's own limits
  // Off, every SIMD takes every turn. That is slow, and serves as the oracle for skipping.
  bool skip_idle_time = true;
  // Off, each instruction executes in the cycle that it issues, and not in a batch before.
  bool run_ahead = true;
  // Off, the dispatcher keeps track of where registers and LDS lie, even where it need only count them.
  bool counts_room = true;
  // Host threads for the launch. The results are the same with any number.
  int threads = 1;
  std::uint64_t worth_threads = 200'000;  // a launch of fewer instructions gets one
  // For benchmarks: it is raised by the time that a timed or functional run spends on work that its threads share.
  double* shared_seconds = nullptr;
  Priority priority = Priority::kNormal;
  std::vector<int> cus;  // that the launch may use, in ascending order; none means all
  // An access may pass the end of its buffer as far as the next multiple of this many bytes.
  std::uint64_t padding = 1;
  // On, a store past the group's LDS is a fault. Off, it is dropped, as the hardware drops it.
  bool lds_loss_faults = false;
  std::uint64_t worth_sampling = kWorthSampling;  // for Gpu::choose_mode()
  // A sample times this many times as long, and leaps with this much less doubt.
  double sampling_care = 1;
  // If set, it replaces that for a launch of more than kWorthTiming instructions.
  std::optional<double> care_if_long;
  // Lets a sample time one die in place of all. That leaves the device's caches as they were, so it is only for a Gpu
  // that runs no other launch.
  bool may_time_one_die = false;
  SharedCensuses* censuses = nullptr;
  // Those of its buffers in which a sampled launch has left only some of its results. If they steer a launch in
  // kSampled mode, it faults.
  std::vector<isa::Address> incomplete_buffers;
  SettingNames names;
  Observer* observer = nullptr;
  EventObserver* events = nullptr;
  // Called now and then with how much of the work is done. It may throw, to abandon the run.
  std::function<void(std::uint64_t finished, std::uint64_t total)> progress;
};

}  // namespace gcnsim::sim
