#include "frontend/support/child_group.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <system_error>

#include "frontend/support/spawn.h"

// The C library's other name for clone, which the thread sanitizer does not take for a fork.
extern "C" decltype(clone) __clone;  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

namespace gcnsim::frontend {

ChildGroup::ChildGroup(std::span<const std::string> command, const std::function<void()>& redirect)
    : start_([this, command, &redirect] {
        return spawn(command, [&] {
          if (has_no_keeper_) setpgid(0, 0);
          redirect();
          sigset_t none;
          sigemptyset(&none);
          sigprocmask(SIG_SETMASK, &none, nullptr);
        });
      }) {
  cleanup_.emplace([this] { end_all(); },
                   [this] {
                     thread_ = std::thread(&ChildGroup::lend_thread_to_keeper, this);
                     stage_.wait(Stage::kStarting);
                   });
  if (!failure_) return;
  clean_up();
  std::rethrow_exception(failure_);
}

ChildGroup::~ChildGroup() { clean_up(); }

std::optional<siginfo_t> ChildGroup::ending() const {
  return stage_ == Stage::kEnded ? std::optional(ending_) : std::nullopt;
}

// This thread sleeps until the keeper process ends, so the keeper can use its stack and thread-local variables.
void ChildGroup::lend_thread_to_keeper() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
  // Assumes that the program was killed, unless the keeper survives to record how it ended.
  ending_.si_code = CLD_KILLED;
  ending_.si_status = SIGKILL;
  alignas(16) std::array<char, 256 << 10> stack;
  const auto run = [](void* group) { return static_cast<ChildGroup*>(group)->keep(), 0; };
  if (__clone(run, stack.data() + stack.size(), CLONE_VM | CLONE_FILES | CLONE_VFORK, this) < 0) {
    if (errno == EINVAL) {
      keep_without_a_keeper();
    } else {
      failure_ = std::make_exception_ptr(std::system_error(errno, std::generic_category(), "cannot start a process"));
    }
  }
  enter(Stage::kEnded);
}

void ChildGroup::keep() try {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setpgid(0, 0);
  keeper_ = getpid();
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t program = start_();
  enter(Stage::kRunning);
  waitid(P_PID, program, &ending_, WEXITED);
} catch (const std::exception&) {
  failure_ = std::current_exception();
}

// qemu-user cannot make a process that shares this one's memory. There the program leads the group itself.
void ChildGroup::keep_without_a_keeper() try {
  has_no_keeper_ = true;
  keeper_ = start_();
  setpgid(keeper_, keeper_);
  enter(Stage::kRunning);
  waitid(P_PID, keeper_, &ending_, WEXITED | WNOWAIT);
} catch (const std::exception&) {
  failure_ = std::current_exception();
}

void ChildGroup::enter(Stage stage) {
  stage_ = stage;
  stage_.notify_one();
}

void ChildGroup::end_all() const {
  if (keeper_ == 0) return;
  kill(-keeper_, SIGKILL);
  siginfo_t ending{};
  TEMP_FAILURE_RETRY(waitid(P_PID, keeper_, &ending, WEXITED | WNOWAIT | __WALL));
}

void ChildGroup::clean_up() {
  end_all();
  thread_.join();
  cleanup_.reset();
  if (keeper_ != 0) waitpid(keeper_, nullptr, __WALL);  // last, as it frees the id for another process
}

}  // namespace gcnsim::frontend
