#include "tools/cli/interruption.h"

#include <semaphore.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <thread>

#include "frontend/support/signal_cleanup.h"

namespace gcnsim::tools {
namespace {

// The first signal received. A handler may take no lock, so it only wakes a thread that does the clean-up.
std::atomic<int> first_interruption = 0;
sem_t interrupted_or_done;

void note_interruption(int signal) {
  int none = 0;
  first_interruption.compare_exchange_strong(none, signal);
  sem_post(&interrupted_or_done);
}

// Leaves an ignored signal ignored, as Ctrl-C is in a shell's background job and a hang-up is under nohup.
void handle_unless_ignored(int signal, void (*handler)(int)) {
  if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
}

void end_if_interrupted() {
  TEMP_FAILURE_RETRY(sem_wait(&interrupted_or_done));
  if (first_interruption == 0) return;
  frontend::SignalCleanup::clear_all();
  end_by_signal(first_interruption);
}

// Starts a thread with all signals blocked. `exec` takes signals by blocking them, so this thread must not get one.
std::thread start_deaf_thread(void (*task)()) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread thread(task);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return thread;
}

}  // namespace

int run_interruptibly(const std::function<int()>& work) {
  sem_init(&interrupted_or_done, 0, 0);
  std::thread watcher = start_deaf_thread(end_if_interrupted);
  for (const int signal : kInterruptions) handle_unless_ignored(signal, note_interruption);
  handle_unless_ignored(SIGXFSZ, [](int) {});  // so that a limit on file sizes is an error with a message
  std::signal(SIGCHLD, SIG_DFL);               // if it is ignored, no child's status is kept

  const int status = work();
  sem_post(&interrupted_or_done);
  watcher.join();
  for (const int signal : kInterruptions) handle_unless_ignored(signal, SIG_DFL);
  return status;
}

void wait_if_interrupted() {
  while (first_interruption != 0) pause();
}

void end_by_signal(int signal) {
  prctl(PR_SET_DUMPABLE, 0);  // under `exec`, a core file of this process would replace the program's
  std::signal(signal, SIG_DFL);
  sigset_t fatal;
  sigemptyset(&fatal);
  sigaddset(&fatal, signal);
  pthread_sigmask(SIG_UNBLOCK, &fatal, nullptr);
  std::raise(signal);
  // Reached only by a container's first process, which survives its own signal. It exits with a shell's code for it.
  constexpr int kShellSignalBase = 128;
  _exit(kShellSignalBase + signal);
}

}  // namespace gcnsim::tools
