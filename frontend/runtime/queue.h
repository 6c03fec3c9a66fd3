#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <vector>

#include "frontend/runtime/runtime.h"

// Command queues and events, which order a program's commands. Each API derives its own classes from these.
namespace gcnsim::frontend {

// The progress of a command, or a user event that the host completes.
class CommandEvent {
 public:
  enum class Stage : std::uint8_t { kQueued, kSubmitted, kRunning, kEnded };

  CommandEvent(Runtime& runtime, Stage stage) : runtime_(runtime) { advance_to(stage); }

  Stage stage() const { return stage_; }
  bool has_ended() const { return stage_ == Stage::kEnded; }
  bool has_failed() const { return error_ != 0; }
  int error() const { return error_; }  // in the API's own codes
  // When it reached a stage, in simulated nanoseconds.
  std::uint64_t time_of(Stage stage) const { return times_.at(static_cast<std::size_t>(stage)); }

  void advance_to(Stage stage, int error = 0);
  // Calls `notify`, with the lock held, once the event has reached the stage.
  void on_stage(Stage stage, std::function<void()> notify);

 private:
  void notify_those_due();

  Runtime& runtime_;
  Stage stage_ = Stage::kQueued;
  int error_ = 0;
  std::array<std::uint64_t, 4> times_{};
  std::vector<std::pair<Stage, std::function<void()>>> subscriptions_;
};

using CommandEvents = std::vector<std::shared_ptr<CommandEvent>>;

class CommandQueue {
 public:
  enum class Role : std::uint8_t {
    kOther,
    kNewWork,  // a launch, or a write to device memory
    kMarker,   // ends when the commands before it have
    kBarrier,  // the same, and later commands wait for it
  };
  struct ErrorCodes {
    int failed_wait;  // for a command that waited for one that failed
    int after_fault;
  };

  CommandQueue(Runtime& runtime, ErrorCodes codes) : runtime_(runtime), codes_(codes) {}
  virtual ~CommandQueue() = default;
  CommandQueue(const CommandQueue&) = delete;
  CommandQueue& operator=(const CommandQueue&) = delete;

  void set_in_order(bool is_in_order) { is_in_order_ = is_in_order; }
  // Starts `work` now, or when the events that hold it up have ended. A queue runs one command at a time.
  // The event must keep this queue alive.
  void submit(Role role, Work work, CommandEvents waits, const std::shared_ptr<CommandEvent>& event);
  // Whether its commands wait on the agenda for those of other queues to join them.
  bool may_overlap() const;
  // Waits for every command so far. Returns false after a fault.
  bool drain();
  // The program has seen a command's error, so it may use the queue again.
  void acknowledge_fault();

 private:
  // After a fault every command fails, so that no program takes what is left in its buffers for a result. Once
  // the program has seen the error, the first command that starts new work clears it.
  enum class Health : std::uint8_t { kSound, kFaulted, kFaultSeen };

  // Called within the catch block: tells the program, and returns the API's code.
  virtual int report_failure(const std::exception& error) = 0;
  // Whether the program has a queue whose commands could run beside this one's.
  virtual bool has_rivals() const = 0;
  void start(Role role, const Work& work, const CommandEvents& waits, const std::shared_ptr<CommandEvent>& event);
  int code_for(const std::exception_ptr& failure);
  void end(const std::shared_ptr<CommandEvent>& event, int error);

  Runtime& runtime_;
  ErrorCodes codes_;
  bool is_in_order_ = true;
  bool is_running_ = false;
  std::list<std::shared_ptr<CommandEvent>> unfinished_;
  std::shared_ptr<CommandEvent> barrier_;  // the unfinished command that all later ones follow, if there is one
  Health health_ = Health::kSound;
};

}  // namespace gcnsim::frontend
