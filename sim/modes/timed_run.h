#pragma once

#include <list>
#include <span>
#include <vector>

#include "sim/modes/timed_launch.h"
#include "sim/modes/weave.h"

namespace gcnsim::sim {

// The timing model of a device, with the launches that are on it. It can be paused after any window.
//
// CUs interact only through the shared caches and the dispatcher, so each runs a whole window of cycles on its own,
// which keeps its state in the host's cache, and lets host threads share them out. Between windows, L2 serves their
// requests in a fixed order, and the dispatcher catches up: zsim's bound and weave phases. A window is no longer than
// the latency of either, so no answer and no new wave is due in the past.
class TimedRun {
 public:
  // For launches that overlap. `events` may be null.
  TimedRun(const Device& device, L2Cache& l2, Cycle start, EventObserver* events)
      : TimedRun(device, l2, start, events, RunAhead::Company::kOthers, Addresses::kTracked, nullptr) {}
  // For one launch alone. `steps` is the issue table, if the caller keeps one. With a crew, resume() may throw
  // isa::NeedsOneThread.
  TimedRun(const Job& job, L2Cache& l2, Cycle start, std::span<const Step> steps = {}, Crew* crew = nullptr);
  ~TimedRun() { device_.l2.report_to(nullptr); }
  TimedRun(const TimedRun&) = delete;
  TimedRun& operator=(const TimedRun&) = delete;

  // It starts then, or as soon after as the run has not yet passed.
  TimedLaunch& add(const Job& job, Cycle start, std::span<const Step> steps);
  // It must be done.
  void remove(TimedLaunch& launch);

  Cycle now() const { return now_; }
  Dispatcher& dispatcher() { return dispatcher_; }
  // Runs some windows. It stops early when a launch is done, or when a launch could no longer start at `limit`. Throws
  // Fault if a kernel faults or hangs, after which the run is of no more use.
  void resume(Cycle limit = kNever);

  // Among overlapping launches a standstill is left to the caller, since the host or a new launch may yet end it. This
  // says whether the latest resume() found one, and the second then throws its Fault.
  bool is_at_standstill() const { return is_at_standstill_; }
  [[noreturn]] void report_standstill();
  // The launch whose Fault was thrown.
  const TimedLaunch* culprit() const;

  // These are about the first launch.
  bool done() const { return launches_.front().done(); }
  std::uint64_t finished_groups() const { return launches_.front().queue().finished_groups; }
  Statistics statistics() const { return launches_.front().statistics(now_); }
  std::vector<Tally> tallies() const { return launches_.front().tallies(now_); }

 private:
  TimedRun(const Device& device, L2Cache& l2, Cycle start, EventObserver* events, RunAhead::Company company,
           Addresses addresses, Crew* crew);

  void run_window();
  void run_shared_levels();
  void watch_for_a_hang();
  // Whether it can do nothing unless another launch acts. Throws Fault if it would never end even then.
  bool only_waits(TimedLaunch& launch);
  Residents residents(const TimedLaunch& launch) const;

  RunAhead::Company company_;
  Cycle window_;
  Cycle now_;
  Direction direction_ = Direction::kDown;  // of the latest window
  bool is_between_windows_ = false;         // and the shared levels have caught up
  Crew* crew_;
  Crew::Manner manner_ = Crew::Manner::kSideBySide;
  std::uint64_t events_ = 0;
  DeviceContext device_;
  ComputeUnits cus_{device_};
  Dispatcher dispatcher_;
  std::list<TimedLaunch> launches_;
  std::uint64_t pauses_ = 0;
  bool is_at_standstill_ = false;
  const TimedLaunch* examined_ = nullptr;  // by its watchdog
};

}  // namespace gcnsim::sim
