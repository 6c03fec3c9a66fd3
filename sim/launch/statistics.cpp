#include "sim/launch/statistics.h"

#include <algorithm>

#include "sim/policies/catalogue.h"

namespace gcnsim::sim {

std::span<const StallReason> stall_reasons() {
  using enum Stall;
  static constexpr std::array<StallReason, kStallReasons> kReasons{{
      {kIssue, "issue", "issuing", "Issuing or executing its own instruction"},
      {kValuBusy, "valu_busy", "VALU busy", "Ready, while another wave has the vector ALU"},
      {kScalarBusy, "scalar_busy", "scalar busy", "Ready, while another wave has the scalar or branch unit"},
      {kMemoryBusy, "memory_busy", "memory queue", "Ready, while the vector memory queue or its counter is full"},
      {kLdsBusy, "lds_busy", "LDS queue", "Ready, while the LDS queue or its counter is full"},
      {kMemoryWait, "memory_wait", "memory wait", "Waiting for a global load, store or atomic"},
      {kScratchWait, "scratch_wait", "scratch wait", "Waiting for a spill, a reload or a private array"},
      {kLdsWait, "lds_wait", "LDS wait", "Waiting for an LDS access"},
      {kScalarWait, "scalar_wait", "scalar load", "Waiting for a scalar memory access"},
      {kBarrier, "barrier", "barrier", "Waiting for the rest of its group, or grid"},
      {kFetch, "fetch", "fetch", "Waiting for its next instruction to arrive"},
      {kBranch, "branch", "branch", "Refilling its instruction buffer after a taken branch"},
      {kSleep, "sleep", "sleep", "In s_sleep or a long s_nop"},
      {kLaunch, "launch", "launch", "Allocated, and not yet started"},
      {kThrottled, "throttled", "throttled", "Ready to load, and held back by the scheduling policy"},
      {kMatrixBusy, "matrix_busy", "matrix unit", "Waiting for the matrix unit, or for its result"},
      {kRegisterFile, "register_file", "register file", "Waiting for the operands of a banked or cached register file"},
  }};
  return kReasons;
}

std::vector<Counter> counters() {
  std::vector<Counter> all{
#define GCNSIM_COUNTER(field, ...) {&Counters::field, #field, __VA_ARGS__},
#include "sim/device/counters.def"
#undef GCNSIM_COUNTER
  };
  std::size_t slot = 0;
  for (const auto& [key, unit, meaning] : declared_counters()) all.push_back({nullptr, key, unit, meaning, slot++});
  return all;
}

Statistics& Statistics::operator+=(const Statistics& part) {
  instructions += part.instructions;
  wave_cycles += part.wave_cycles;
  std::ranges::transform(stalls, part.stalls, stalls.begin(), std::plus());
  std::ranges::transform(counters.declared, part.counters.declared, counters.declared.begin(), std::plus());
#define GCNSIM_COUNTER(field, ...) counters.field += part.counters.field;
#include "sim/device/counters.def"
#undef GCNSIM_COUNTER
  return *this;
}

Stall Statistics::main_stall() const {
  const auto* largest = std::max_element(stalls.begin() + 1, stalls.end());
  return *largest == 0 ? Stall::kIssue : static_cast<Stall>(largest - stalls.begin());
}

double Statistics::achieved_waves_per_cu(int cus) const {
  return cycles == 0 ? 0 : static_cast<double>(wave_cycles) / static_cast<double>(cycles) / cus;
}

}  // namespace gcnsim::sim
