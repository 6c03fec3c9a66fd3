#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/gpu/gpu.h"

namespace gcnsim::sim {

// Launches that are timed on a device together. They share its CUs, caches and DRAM, and more may join at any time.
// Times count from the overlap's start. While one exists, its Gpu may time nothing else.
//
// Between calls, the host has its own float mode, and may use the device's memory.
class Overlap {
 public:
  static constexpr Cycle kNoLimit = std::numeric_limits<Cycle>::max() / 2;

  struct Ended {
    std::size_t number;  // in the order of adding, from 0
    Cycle end;
    Statistics statistics;
    std::string first_overrun;
  };

  // `events` may be null.
  explicit Overlap(Gpu& gpu, EventObserver* events = nullptr);
  ~Overlap();
  Overlap(const Overlap&) = delete;
  Overlap& operator=(const Overlap&) = delete;

  // Returns its number. The launch must last until it has ended. Throws InputError if it cannot start.
  std::size_t add(const Launch& launch, const RunOptions& options, Cycle start = 0);
  bool is_empty() const;
  Cycle now() const;

  // Runs until some launches end, and returns those. It returns none at a standstill, or when a launch that is added
  // later could no longer start at `limit`. Throws Fault, or what a policy threw, after which only culprit() is of use.
  std::vector<Ended> run_until(Cycle limit = kNoLimit);
  // Whether the latest run stopped because every wave waits for something that none can do. The host, or another
  // launch, may yet do it. If not, the second throws the Fault.
  bool is_at_standstill() const;
  [[noreturn]] void report_standstill();
  // The number of the launch that caused a Fault.
  std::optional<std::size_t> culprit() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gcnsim::sim
