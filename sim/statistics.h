#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "sim/device/device.h"

namespace gcnsim::sim {

// What a wave was doing in a cycle. Every cycle of its life has exactly one.
enum class Stall : std::uint8_t {
  kIssue,
  kValuBusy,
  kScalarBusy,
  kMemoryBusy,
  kLdsBusy,
  kMemoryWait,
  kScratchWait,
  kLdsWait,
  kScalarWait,
  kBarrier,
  kFetch,
  kBranch,
  kSleep,
  kLaunch,
};
inline constexpr std::size_t kStallReasons = static_cast<std::size_t>(Stall::kLaunch) + 1;

struct StallReason {
  Stall stall;
  std::string_view key;    // in JSON
  std::string_view label;  // in a table
  std::string_view meaning;
};
std::span<const StallReason> stall_reasons();  // in the order of Stall

struct Counters {
#define GCNSIM_COUNTER(field, ...) std::uint64_t field = 0;
#include "sim/counters.def"
#undef GCNSIM_COUNTER

  bool operator==(const Counters&) const = default;
};

struct Counter {
  std::uint64_t Counters::* field;
  std::string_view key;
  std::string_view unit;
  std::string_view meaning;
};
std::span<const Counter> counters();

// What a launch took. A functional run has only `instructions`, and counts of groups and waves.
struct Statistics {
  Cycle cycles = 0;  // from dispatch to the last wave's end
  std::uint64_t instructions = 0;
  Cycle wave_cycles = 0;  // the waves' lifetimes, to which `stalls` sums
  std::array<Cycle, kStallReasons> stalls{};
  Counters counters;

  Cycle stall(Stall reason) const { return stalls[static_cast<std::size_t>(reason)]; }
  // The largest reason other than issuing; kIssue if nothing ever stalled.
  Stall main_stall() const;
  // The mean over the launch and all of the device's CUs.
  double achieved_waves_per_cu(const Device& device) const;

  bool operator==(const Statistics&) const = default;
};

}  // namespace gcnsim::sim
