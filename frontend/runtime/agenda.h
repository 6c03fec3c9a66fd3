#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "sim/gpu/overlap.h"

namespace gcnsim::frontend {

class ProgramLaunch;

// How a command occupies the device.
struct Occupation {
  // Each does one transfer at a time.
  enum class Engine : std::uint8_t { kNone, kToDevice, kToHost, kWithinDevice };

  double seconds = 0;
  Engine engine = Engine::kNone;
  std::shared_ptr<ProgramLaunch> launch;  // which has yet to run, and whose time is then known
};

// Does a command's work, short of running a launch.
using Work = std::function<Occupation()>;
inline Occupation no_work() { return {}; }

// The commands of all of a program's queues, in simulated time. The host takes none of that.
//
// A command that nothing could overlap runs as it starts. Others stay on the agenda, so that commands that the program
// has yet to enqueue can join them. They run when the program waits or polls, or when it has made no call for a while.
// The caller must hold the ApiLock.
class Agenda {
 public:
  using Condition = std::function<bool()>;
  // Told of a command's end, with what it threw, if anything.
  using Completion = std::function<void(const std::exception_ptr& failure)>;

  explicit Agenda(sim::Gpu& gpu) : gpu_(gpu) {}

  std::uint64_t now_ns() const { return now_ns_; }
  bool is_busy() const { return !running_.empty() || !due_.empty(); }

  // `attempt` starts a command if it is ready, and returns whether it did. If not, start_unblocked() tries it again.
  void start_when_ready(std::function<bool()> attempt);
  void start_unblocked();
  void start(const Work& work, bool may_overlap, const Completion& completion);

  // Lets other threads make calls when the device can do nothing.
  void wait_until(const Condition& condition);
  // The same, but it returns when the device can do nothing.
  void run_until(const Condition& condition);
  // Lets a little time pass, for a program that asks whether a command has ended.
  void poll(const Condition& condition);
  // Time stands still for a moment, or until the host has done this, so that it does not depend on the host's
  // scheduler.
  void expect_of_host(Condition is_done) { expected_.push_back(std::move(is_done)); }
  void wait_for_what_is_expected();

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::uint64_t kEndOfTime = UINT64_MAX;

  struct Running {
    std::shared_ptr<ProgramLaunch> launch;
    Completion completion;
  };

  void put_on(Occupation occupation, Completion completion);
  // Does the next thing that happens by `limit_ns`. Returns false if there is none.
  bool step(std::uint64_t limit_ns = kEndOfTime);
  // Returns whether any ended, well or not.
  bool run_launches(std::uint64_t limit_ns);
  void fail_launches(const std::exception_ptr& failure);
  sim::Cycle cycle_at(std::uint64_t ns) const;
  void work_while_host_is_away();
  void run_to_standstill();

  sim::Gpu& gpu_;
  std::uint64_t now_ns_ = 1;  // programs take zero for no time stamp
  std::list<std::function<bool()>> blocked_;
  std::multimap<std::uint64_t, std::function<void()>> due_;  // by time
  std::array<std::uint64_t, 4> engine_free_ns_{};
  std::map<std::size_t, Running> running_;  // by their numbers in the overlap
  std::optional<sim::Overlap> overlap_;
  std::uint64_t overlap_start_ns_ = 0;
  std::vector<Condition> expected_;
  std::uint64_t starts_ = 0;
  std::uint64_t last_start_ns_ = 0;
  std::optional<Clock::time_point> stuck_since_;
  int waiters_ = 0;
  bool has_stand_in_ = false;  // the thread that works while the host is away
};

}  // namespace gcnsim::frontend
