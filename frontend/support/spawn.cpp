#include "frontend/support/spawn.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>
#include <vector>

#include "frontend/support/descriptor.h"
#include "frontend/support/strings.h"
#include "isa/error.h"

namespace gcnsim::frontend {

namespace {

// Resets the child's signal handlers. It shares this process's memory until exec, so no handler may run in it.
void forget_signal_handlers() {
  for (int signal = 1; signal < NSIG; ++signal) {
    struct sigaction action = {};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler == SIG_IGN) continue;
    action = {};
    sigaction(signal, &action, nullptr);
  }
}

// Avoids posix_spawn, which cannot set a parent-death signal, and fork, which would copy large page tables.
[[gnu::noinline]] pid_t start_program(char* const* words, const std::function<void()>& prepare, int failure_pipe) {
  const pid_t parent = getpid();
  const pid_t child = vfork();  // NOLINT(bugprone-unsafe-functions)
  if (child != 0) return child;
  forget_signal_handlers();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prepare();
  if (getppid() == parent) execvp(words[0], words);
  const int error = errno;
  [[maybe_unused]] const ssize_t written = write(failure_pipe, &error, sizeof error);
  _exit(EXIT_FAILURE);
}

[[noreturn]] void refuse_program(const std::string& program, int error) {
  if (error == ENOMEM || error == EAGAIN) throw std::system_error(error, std::generic_category(), program);
  const bool lacks_folder = !contains(program, "/") && access(program.c_str(), X_OK) == 0;
  throw InputError(fmt::format("cannot run {}: {}{}", program, std::generic_category().message(error),
                               lacks_folder ? fmt::format("; did you mean './{}'?", program) : ""));
}

}  // namespace

pid_t spawn(std::span<const std::string> command, const std::function<void()>& prepare) {
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);

  Pipe failure;
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t child = start_program(words.data(), prepare, failure.writing->number());
  int error = errno;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  failure.writing.reset();
  if (child > 0) {
    if (TEMP_FAILURE_RETRY(read(failure.reading->number(), &error, sizeof error)) <= 0) return child;
    waitpid(child, nullptr, 0);
  }
  refuse_program(command.front(), error);
}

}  // namespace gcnsim::frontend
