#pragma once

#include <atomic>
#include <csignal>
#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <thread>

#include "frontend/support/signal_cleanup.h"

namespace gcnsim::frontend {

// A program in a process group of its own, so that its children can be ended with it.
//
// A host may ignore SIGCHLD or reap every child, and either would lose the program's status. So its parent is a keeper:
// a process that shares this one's memory and sends no signal when it ends, which hides it from wait().
class ChildGroup {
 public:
  // `redirect` runs in the child, and may only make system calls. Throws as spawn does.
  ChildGroup(std::span<const std::string> command, const std::function<void()>& redirect);
  ~ChildGroup();
  ChildGroup(const ChildGroup&) = delete;
  ChildGroup& operator=(const ChildGroup&) = delete;

  // How the program ended, or nothing while it still runs.
  std::optional<siginfo_t> ending() const;

 private:
  enum class Stage : std::uint32_t { kStarting, kRunning, kEnded };

  void lend_thread_to_keeper();
  void keep();
  void keep_without_a_keeper();
  void enter(Stage stage);
  void end_all() const;
  void clean_up();

  std::function<pid_t()> start_;
  std::atomic<Stage> stage_ = Stage::kStarting;
  pid_t keeper_ = 0;  // also the group's id
  bool has_no_keeper_ = false;
  std::exception_ptr failure_;
  siginfo_t ending_{};
  std::optional<SignalCleanup> cleanup_;
  std::thread thread_;
};

}  // namespace gcnsim::frontend
