#include "frontend/runtime/api_lock.h"

#include <csignal>
#include <thread>
#include <utility>

namespace gcnsim::frontend {

ApiLock& ApiLock::get() {
  static ApiLock& lock = *new ApiLock;
  return lock;
}

ApiLock::Call::~Call() { get().unlock(); }

void ApiLock::wait_until(const std::function<bool()>& condition) {
  // Runs pending callbacks first, since one of them may end the wait.
  make_callbacks();
  changed_.wait(mutex_, condition);
}

void ApiLock::wait_until(const std::function<bool()>& condition, std::chrono::milliseconds patience) {
  make_callbacks();
  changed_.wait_for(mutex_, patience, condition);
}

void ApiLock::make_callbacks() {
  // Destroying a callback may release an object that has callbacks of its own.
  while (!callbacks_.empty()) {
    const auto due = std::exchange(callbacks_, {});
    mutex_.unlock();
    for (const auto& callback : due) callback();
    mutex_.lock();
  }
}

void ApiLock::unlock() {
  make_callbacks();
  mutex_.unlock();
}

void start_runtime_thread(std::function<void()> work) {
  std::thread([work = std::move(work)] {
    sigset_t signals;
    sigfillset(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    work();
  }).detach();
}

}  // namespace gcnsim::frontend
