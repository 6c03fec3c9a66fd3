#pragma once

#include <deque>
#include <vector>

#include "sim/dispatch/pool.h"
#include "sim/hang/watchdog.h"
#include "sim/launch/job.h"
#include "sim/launch/wave_setup.h"

namespace gcnsim::sim {

// Runs one launch for its results, without timing.
//
// It stays with one group to its end, which is quickest. A group that runs long may be waiting for another, so then
// more are admitted, up to what the device could hold, and they take turns.
class alignas(64) FunctionalRun {
 public:
  // A hook that executes each instruction in place of the run. Waves of a group have consecutive scratch slots.
  class Inspector {
   public:
    virtual ~Inspector() = default;
    virtual void start_wave(WaveContext& context) = 0;
    virtual void step(WaveContext& context) = 0;
    // Called as a barrier opens: the group's other waves are at it too, or have ended.
    virtual void open_barrier(const WaveContext& member) = 0;
  };

  FunctionalRun(const Job& job, Cycle start);
  FunctionalRun(const Job& job, Cycle start, Inspector& inspector) : FunctionalRun(job, start) {
    inspector_ = &inspector;
  }

  bool done() const { return next_group_ == end_group_ && resident_.empty(); }
  std::uint64_t finished_groups() const { return statistics_.counters.groups; }
  // The kernel's clock, which advances a turn for each instruction of any wave.
  Cycle now() const { return start_ + static_cast<Cycle>(statistics_.instructions) * turn_; }

  // From now on, a wave runs until it must wait, unless that takes long. Code that differs only in instructions of its
  // own then makes its accesses in the same order.
  void take_long_turns() { wave_slice_ = group_slice_ = kLongTurn; }
  // For groups that are independent. From now on, none starts before the last has ended, unless that one seems to
  // wait, and none inherits registers or scratch. So each does the same on any of a crew's threads.
  void keep_groups_apart(int thread = 0);
  // Runs only these, once it is done with any others.
  void take_groups(std::uint64_t first, std::uint64_t end) { next_group_ = first, end_group_ = end; }
  // Goes on after the groups that these statistics count.
  void start_after(const Statistics& first_groups);
  // Whether a wave had to yield to another before that.
  bool has_preempted() const { return has_preempted_; }

  // Runs some instructions. Throws Fault if the kernel faults or hangs.
  void resume();
  Statistics statistics() const { return statistics_; }

 private:
  static constexpr int kLongTurn = 1 << 22;

  enum class State : std::uint8_t { kRunnable, kAtBarrier, kAtGlobalSync, kEnded };
  struct Wave {
    WaveContext context;
    State state = State::kEnded;
    std::int64_t instructions = 0;
  };
  struct Group {
    std::vector<std::byte> lds;
    std::vector<Wave> waves;
  };

  void admit_group();
  void watch_for_a_hang();
  bool is_in_a_crew() const { return job_.machine.marks != nullptr; }
  bool run_slice(Group& group);  // returns whether the group has ended
  template <typename Step>
  void run_slice(Wave& wave, Step step);
  bool has_room() const { return next_group_ < end_group_ && resident_.size() < capacity_; }
  Residents residents() const;

  Job job_;
  Inspector* inspector_ = nullptr;
  Cycle start_;
  int turn_;
  std::size_t capacity_;  // in groups
  Pool<Group> pool_;
  std::deque<Group*> resident_;
  std::uint64_t next_group_ = 0;
  std::uint64_t end_group_;
  std::uint32_t first_scratch_slot_ = 0;
  bool keeps_groups_apart_ = false;
  std::size_t idle_turns_ = 0;  // in a row, of groups that a grid barrier holds
  bool has_preempted_ = false;
  Statistics statistics_;
  Watchdog watchdog_{job_};
  std::int64_t wave_slice_;
  std::uint64_t group_slice_;
};

}  // namespace gcnsim::sim
