#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "isa/instruction/instruction.h"
#include "sim/launch/statistics.h"
#include "sim/policies/events.h"

namespace gcnsim::sim {

// A wave, as the dispatcher places it.
struct Arrival {
  WaveId wave;
  std::array<std::uint32_t, 3> group;
  int index_in_group;
  int slot;  // on its SIMD
  Cycle time;
};

// An interval of one wave's life, charged to one instruction and one stall reason. Each executed instruction has
// exactly one charge of Stall::kIssue, which starts in the cycle in which it issued.
struct Charge {
  WaveId wave;
  const isa::Instruction& instruction;
  Stall reason;
  Cycle start;
  Cycle cycles;
  const isa::Instruction* awaited = nullptr;  // in a wait for memory, the access whose completion ends it
};

// Sums over all executions of one instruction.
struct Tally {
  std::uint64_t executions = 0;
  std::uint64_t idle_lanes = 0;  // those off in EXEC
  std::array<Cycle, kStallReasons> stalls{};
  std::array<Cycle, kStallReasons> awaited{};  // charged to the waits that this access ended
  std::uint64_t lds_conflict_cycles = 0;
  std::uint64_t cache_lines = 0;
  bool went_to_scratch = false;

  Tally& operator+=(const Tally& other);
  bool operator==(const Tally&) const = default;
};

inline constexpr std::array kTalliedCounts{&Tally::executions, &Tally::idle_lanes, &Tally::lds_conflict_cycles,
                                           &Tally::cache_lines};

inline Tally& Tally::operator+=(const Tally& other) {
  for (const auto count : kTalliedCounts) this->*count += other.*count;
  std::ranges::transform(stalls, other.stalls, stalls.begin(), std::plus());
  std::ranges::transform(awaited, other.awaited, awaited.begin(), std::plus());
  went_to_scratch |= other.went_to_scratch;
  return *this;
}

// An interval of a launch's time, and the mean number of waves resident in it.
struct Residency {
  double cycles;
  double waves;
};

// Sees a timed run in detail. Times are on the device's clock. One wave's events come in order of time; different
// waves' do not. Host threads may call arrived() at the same time, but only one at a time for the CUs that are watched.
class Observer {
 public:
  virtual ~Observer() = default;

  // Timing starts. Discard earlier events: a sample that proves of no use is followed by the whole launch.
  virtual void started(Cycle /*time*/) {}
  // The launch has been timed up to here. It may end here, or timing may stop here.
  virtual void reached(Cycle /*time*/) {}
  // The launch was sampled: events covered only its start. This residency, and the tallies, cover all of it.
  virtual void estimated(std::span<const Residency> /*launch*/) {}
  virtual void arrived(const Arrival& /*arrival*/) {}
  virtual void departed(const WaveId& /*wave*/, Cycle /*time*/) {}

  // A call for each charge is slow, so it is made only for the CUs that are watched.
  virtual bool watches(int /*cu*/) const { return true; }
  virtual void charged(const Charge& charge) = 0;

  // One for each of the program's instructions, over all CUs. They are complete once the launch has ended.
  std::span<Tally> tallies() { return tallies_; }
  void clear_tallies(std::size_t instructions) { tallies_.assign(instructions, {}); }

 private:
  std::vector<Tally> tallies_;
};

}  // namespace gcnsim::sim
