#pragma once

#include <deque>

#include "sim/cu/compute_unit.h"
#include "sim/dispatch/dispatcher.h"
#include "sim/hang/watchdog.h"
#include "sim/launch/job.h"

namespace gcnsim::sim {

// The host's work, in units of one simulated instruction. Instructions alone would undercount waves that poll or sleep.
std::uint64_t host_effort(const Statistics& run, const Device& device);

// One launch on the timing model. It can be paused after any window.
//
// CUs interact only through the shared caches and the dispatcher, so each runs a whole window of cycles before the next
// does, which keeps its state in the host's cache. The dispatcher follows one window behind. A window is no longer than
// the dispatch latency, so a new wave never has to start in the past.
class TimedRun {
 public:
  TimedRun(const Job& job, L2Cache& l2, Cycle start);
  TimedRun(const TimedRun&) = delete;
  TimedRun& operator=(const TimedRun&) = delete;

  bool done() const { return dispatcher_.done(); }
  std::uint64_t finished_groups() const { return dispatcher_.finished_groups(); }
  Cycle now() const { return now_; }
  Dispatcher& dispatcher() { return dispatcher_; }

  // Runs some windows. Throws Fault if the kernel faults or hangs.
  void resume();
  // The statistics so far, or the final ones once done().
  Statistics statistics() const;
  // The observer's tallies so far, or none if there is no observer.
  std::vector<Tally> tallies() const;

 private:
  void run_window();
  void watch_for_a_hang();
  ResidentWave resident(const Wavefront& wave) const;
  Residents residents() const;

  Job job_;
  Cycle start_;
  Cycle window_;
  Cycle now_;
  bool backwards_ = false;
  Statistics statistics_;
  std::vector<Step> steps_;
  RunAhead run_ahead_;
  EndedWaves ended_;
  LaunchContext context_;
  std::deque<CuCluster> clusters_;
  std::deque<ComputeUnit> cus_;
  Dispatcher dispatcher_;
  Watchdog watchdog_{job_};
  std::uint64_t pauses_ = 0;
};

}  // namespace gcnsim::sim
