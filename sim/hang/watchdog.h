#pragma once

#include <cstdint>

#include "sim/hang/residents.h"
#include "sim/modes/job.h"

namespace gcnsim::sim {

// The groups of a sample wait for something in memory, which the groups that were left out might have brought about.
class SampleWaits : public Fault {
 public:
  using Fault::Fault;
};

// Decides that a run has hung. It counts effort, in instructions or as many as would take the host as long, and
// never reads the host's clock, so its verdicts are the same everywhere.
//
// The longer no group finishes, the further it looks for a deadlock, and the more seldom.
class Watchdog {
 public:
  explicit Watchdog(const Job& job);

  Cycle max_cycles() const { return max_cycles_; }

  // Takes the run's totals so far, and tells whether it is time for examine().
  bool is_due(std::uint64_t effort, std::uint64_t finished_groups);
  // Throws Fault for a deadlock, or a loop that shows no sign of ending. Returns true if the residents can only
  // wait for groups that are still to start.
  bool examine(const Residents& residents);
  // For a run that has passed max_cycles().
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
