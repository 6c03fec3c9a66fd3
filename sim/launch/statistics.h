#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/policies/registry.h"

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
  kThrottled,
  kMatrixBusy,
  kRegisterFile,
};
inline constexpr std::size_t kStallReasons = static_cast<std::size_t>(Stall::kRegisterFile) + 1;

struct StallReason {
  Stall stall;
  std::string_view key;    // in JSON
  std::string_view label;  // in a table
  std::string_view meaning;
};
std::span<const StallReason> stall_reasons();  // in the order of Stall

struct Counters {
#define GCNSIM_COUNTER(field, ...) std::uint64_t field = 0;
#include "sim/device/counters.def"
#undef GCNSIM_COUNTER
  DeclaredCounts declared{};  // by plug-ins

  bool operator==(const Counters&) const = default;
};

struct Counter {
  std::uint64_t Counters::* field;  // null for a plug-in's
  std::string_view key;
  std::string_view unit;
  std::string_view meaning;
  std::size_t slot = 0;  // of a plug-in's

  auto& in(auto& counters) const { return field != nullptr ? counters.*field : counters.declared[slot]; }
};
// gcnsim's own, and then those of plug-ins.
std::vector<Counter> counters();

// How a sampled run obtained its figures.
struct Sampling {
  // Unless the figures are estimated, all of the launch was timed.
  enum class Outcome : std::uint8_t {
    kEstimated,
    kTooShort,
    kNeverSteady,
    kGroupsCommunicate,
    kPathsVary,
    kUnusualDispatch,
    kObserved
  };

  static Sampling in_full(Outcome why, std::uint64_t groups, std::uint32_t code_offset = 0) {
    return {.outcome = why, .completed_groups = groups, .communicates_at = code_offset};
  }

  Outcome outcome = Outcome::kEstimated;
  double timed_share = 1;  // of the launch's instructions
  double error = 0;        // estimated, as a share of the cycles
  // How many groups have their results in memory. The other groups have written nothing.
  std::uint64_t completed_groups = 0;
  std::uint32_t communicates_at = 0;  // the offset of an instruction through which groups may communicate
  bool is_of_one_die = false;         // which stood for all of them

  bool operator==(const Sampling&) const = default;
};

// What a launch took. A functional run has only `instructions`, and counts of groups and waves.
struct Statistics {
  Cycle cycles = 0;  // from dispatch to the last wave's end
  std::uint64_t instructions = 0;
  Cycle wave_cycles = 0;  // the waves' lifetimes, to which `stalls` sums
  std::array<Cycle, kStallReasons> stalls{};
  Counters counters;
  std::optional<Sampling> sampling;

  // Whether the figures are estimates, and the results in memory incomplete.
  bool is_estimate() const { return sampling && sampling->outcome == Sampling::Outcome::kEstimated; }

  Cycle stall(Stall reason) const { return stalls[static_cast<std::size_t>(reason)]; }
  // The largest reason other than issuing; kIssue if nothing ever stalled.
  Stall main_stall() const;
  // The mean over the launch and the CUs that it could use.
  double achieved_waves_per_cu(int cus) const;

  // Adds what another part of the same run has counted. It leaves `cycles` and `sampling` alone.
  Statistics& operator+=(const Statistics& part);

  bool operator==(const Statistics&) const = default;
};

}  // namespace gcnsim::sim
