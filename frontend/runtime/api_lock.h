#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace gcnsim::frontend {

// What the threads of a program share. One lock guards every object, and each call of the API holds it, except
// while it waits, compiles or calls the program back.
class ApiLock {
 public:
  // It is never destroyed, since programs release objects from their own static destructors.
  static ApiLock& get();

  // Holds the lock for one API call, and runs the pending callbacks when the call ends.
  class Call {
   public:
    Call() {
      get().mutex_.lock();
      ++get().calls_;
    }
    ~Call();
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
  };

  // Releases the lock while `work` runs, so that other threads can make calls.
  template <typename Work>
  auto without_lock(const Work& work) {
    unlock();
    const std::unique_ptr<std::mutex, void (*)(std::mutex*)> relock(&mutex_, [](std::mutex* mutex) { mutex->lock(); });
    return work();
  }

  // Queues a callback. It runs unlocked before the present call returns or waits, and is destroyed under the lock.
  void call_back(std::function<void()> callback) { callbacks_.push_back(std::move(callback)); }

  void wait_until(const std::function<bool()>& condition);
  // The same, but it gives up after a time.
  void wait_until(const std::function<bool()>& condition, std::chrono::milliseconds patience);
  std::uint64_t calls() const { return calls_; }
  void wake_waiters() { changed_.notify_all(); }

 private:
  void make_callbacks();
  void unlock();

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<std::function<void()>> callbacks_;
  std::uint64_t calls_ = 0;
};

// Starts a thread that lasts as long as the program, and leaves signals to its threads.
void start_runtime_thread(std::function<void()> work);

}  // namespace gcnsim::frontend
