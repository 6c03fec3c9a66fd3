#pragma once

#include <cstdint>

#include "sim/hang/residents.h"
#include "sim/launch/job.h"

namespace gcnsim::sim {

// Thrown when sampled groups wait for a value in memory, which a group outside the sample might have written.
class SampleWaits : public Fault {
 public:
  using Fault::Fault;
};

// Detects hangs. It measures effort: the host's work, in units of one simulated instruction. It never reads the host's
// clock, so its verdicts are the same on every machine.
//
// The longer no group finishes, the deeper and the less often it searches for a deadlock.
class Watchdog {
 public:
  explicit Watchdog(const Job& job);

  Cycle max_cycles() const { return max_cycles_; }

  // Takes the run's totals so far, and tells whether it is time for examine().
  bool is_due(std::uint64_t effort, std::uint64_t finished_groups);
  // Throws Fault for a deadlock, or a loop that shows no sign of ending. Returns true if the residents can only
  // wait for groups that are still to start.
  bool examine(const Residents& residents);
  // Throws the Fault for residents that examine() has found only to wait. `more` ends its message.
  [[noreturn]] void give_up_waiting(const Residents& residents, const std::string& more) const;
  // Throws the Fault for residents of which a barrier holds every one.
  [[noreturn]] void report_deadlock(const Residents& residents) const;
  // Throws the Fault for a run that has passed max_cycles().
  [[noreturn]] void give_up(const Residents& residents) const;

 private:
  std::uint64_t patience() const;
  void require_an_end_in_sight(const Residents& residents);

  Job job_;
  Cycle max_cycles_;
  std::uint64_t effort_ = 0;
  std::uint64_t finished_groups_ = 0;
  std::uint64_t latest_progress_ = 0;  // the effort when a group last finished, or was shown to be able to
  std::uint64_t next_look_;
};

}  // namespace gcnsim::sim
