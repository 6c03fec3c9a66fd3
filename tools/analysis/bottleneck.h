#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "frontend/launch/run_result.h"

namespace gcnsim::tools {

// What bounds a launch's time.
enum class Bottleneck : std::uint8_t {
  kAlu,
  kScalar,  // the scalar unit, and branches
  kLatency,
  kBandwidth,  // of DRAM, L2, or the address units and L1s
  kLds,
  kFetch,
  kSpills,
  kBarrier,
  kSleep,
  kTooFewGroups,
  kUnevenWork,
  kDispatch,
  kLaunchOverhead,
};

// As JSON has it: "alu", "scalar", "latency", "bandwidth", "lds", "fetch", "spills", "barrier", "sleep",
// "too_few_groups", "uneven_work", "dispatch", "launch_overhead".
std::string_view name(Bottleneck bottleneck);

// The verdict on one launch. Each string is whole sentences of plain text.
struct Diagnosis {
  Bottleneck bottleneck;
  std::string headline;  // "Bound by DRAM bandwidth."
  std::string evidence;
  std::string advice;

  std::string text() const { return headline + ' ' + evidence + ' ' + advice; }
};

// From the run's counters and stalls and its device's parameters alone. The run must not be a functional one.
Diagnosis diagnose(const frontend::RunResult& run);

}  // namespace gcnsim::tools
