#pragma once

#include <span>
#include <vector>

#include "sim/dispatch/dispatcher.h"
#include "sim/hang/watchdog.h"
#include "sim/threads/crew.h"

namespace gcnsim::sim {

// The host's work, in units of one simulated instruction. Instructions alone would undercount waves that poll or sleep.
std::uint64_t host_effort(const Statistics& run, const Device& device);

// One launch of a timed run: its figures, its grid barriers and its watchdog. `now` is always the run's.
class TimedLaunch {
 public:
  // `crew` may be null. `steps` is the issue table, if the caller keeps one.
  TimedLaunch(const Job& job, const Crew* crew, std::span<const Step> steps, Cycle start, RunAhead::Company company,
              const ComputeUnits& cus);
  TimedLaunch(const TimedLaunch&) = delete;
  TimedLaunch& operator=(const TimedLaunch&) = delete;

  const Job& job() const { return context_.job; }
  DispatchQueue& queue() { return queue_; }
  const DispatchQueue& queue() const { return queue_; }
  Counters& counters_of(int member) { return contexts_[member].counters(); }
  // Its instructions and misses so far.
  std::uint64_t events() const;
  Watchdog& watchdog() { return watchdog_; }
  const RunAhead& run_ahead() const { return context_.run_ahead; }
  bool done() const { return queue_.done(); }
  Cycle start() const { return context_.start; }
  // Its end, once it is done.
  Cycle reached(Cycle now) const { return done() ? queue_.last_wave_end : now; }

  // The statistics so far, or the final ones once done().
  Statistics statistics(Cycle now) const;
  // The observer's tallies so far, or none if there is no observer.
  std::vector<Tally> tallies(Cycle now) const;
  std::vector<ResidentGroup> resident_groups(Cycle now) const;

  // Once it is done, gives the observer what the crew's other members have tallied.
  void gather_tallies();

  // Call between windows.
  void answer_global_sync(Cycle now);

 private:
  template <typename Visit>
  void for_each_wave(Visit visit) const;
  void add_others_tallies(std::span<Tally> tallies) const;
  void add_open_stalls(Statistics& statistics, std::span<Tally> tallies, Cycle now) const;
  ResidentWave resident(const Wavefront& wave, Cycle now) const;

  std::vector<Step> own_steps_;
  std::vector<LaunchContext> contexts_;  // by member of the crew
  LaunchContext& context_ = contexts_.front();
  std::vector<std::vector<Tally>> others_tallies_;  // the first member adds to the observer's own
  DispatchQueue queue_{contexts_};
  const ComputeUnits& cus_;
  std::size_t held_at_global_sync_ = 0;  // how many of the first waves there were held when last looked at
  std::uint64_t global_openings_ = 0;    // at that time
  Watchdog watchdog_;
};

}  // namespace gcnsim::sim
