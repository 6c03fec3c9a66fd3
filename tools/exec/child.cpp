#include "tools/exec/child.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "isa/error.h"

namespace gcnsim::tools {
namespace {

using frontend::checked_system_call;
using frontend::Descriptor;

sigset_t signal_set(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

pid_t start_child(const std::vector<std::string>& command, const sigset_t& blocked) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  std::array<int, 2> ends{};
  checked_system_call(pipe2(ends.data(), O_CLOEXEC));
  const Descriptor failure(ends[0]);
  const pid_t child = checked_system_call(fork());
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // the one signal that cannot be passed on
    sigprocmask(SIG_SETMASK, &blocked, nullptr);
    execvp(words[0], words.data());
    dprintf(ends[1], "%m");
    _exit(EXIT_FAILURE);
  }
  close(ends[1]);
  std::string cause;
  if (!failure.read_more(cause)) return child;
  waitpid(child, nullptr, 0);
  const bool lacks_folder = command[0].find('/') == std::string::npos && access(words[0], X_OK) == 0;
  throw InputError(fmt::format("cannot run '{}': {}{}", command[0], cause,
                               lacks_folder ? fmt::format("; did you mean './{}'?", command[0]) : ""));
}

}  // namespace

int run_child(const std::vector<std::string>& command, const Descriptor& watched,
              const std::function<void()>& on_input) {
  const sigset_t handled = signal_set({SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2});
  sigset_t blocked_before;
  sigprocmask(SIG_BLOCK, &handled, &blocked_before);
  std::signal(SIGCHLD, SIG_DFL);  // if it is ignored, no status is kept
  const Descriptor signals(signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK));
  const pid_t child = start_child(command, blocked_before);

  int status = 0;
  while (checked_system_call(waitpid(child, &status, WNOHANG)) == 0) {
    std::array<pollfd, 2> sources{{{signals.number(), POLLIN}, {watched.number(), POLLIN}}};
    checked_system_call(TEMP_FAILURE_RETRY(poll(sources.data(), sources.size(), -1)));
    on_input();
    // What the terminal sends reaches the child by itself.
    for (signalfd_siginfo signal{}; read(signals.number(), &signal, sizeof signal) > 0;)
      if (signal.ssi_signo != SIGCHLD && signal.ssi_code != SI_KERNEL) kill(child, static_cast<int>(signal.ssi_signo));
  }
  on_input();
  return status;
}

void end_like_child(int wait_status) {
  if (WIFSIGNALED(wait_status)) {
    const int signal = WTERMSIG(wait_status);
    prctl(PR_SET_DUMPABLE, 0);  // a core file of this process would replace the child's
    std::signal(signal, SIG_DFL);
    const sigset_t fatal = signal_set({signal});
    sigprocmask(SIG_UNBLOCK, &fatal, nullptr);
    std::raise(signal);
  }
  // Only the first process of a container survives its own signal. It reports one as a shell does.
  constexpr int kShellSignalBase = 128;
  std::exit(WIFSIGNALED(wait_status) ? kShellSignalBase + WTERMSIG(wait_status) : WEXITSTATUS(wait_status));
}

}  // namespace gcnsim::tools
