#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace gcnsim::frontend {

// What the threads of a program share. One lock guards every object, and each call of the API holds it, except
// while it waits, compiles or calls the program back. The driver has no thread of its own.
class ApiLock {
 public:
  // It is never destroyed, since programs release objects from their own static destructors.
  static ApiLock& get();

  // Holds the lock for one call of the API, and at its end makes the callbacks that have fallen due.
  class Call {
   public:
    Call() { get().mutex_.lock(); }
    ~Call();
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
  };

  // Within a call, lets other threads in during the work.
  template <typename Work>
  auto without_lock(const Work& work) {
    unlock();
    const std::unique_ptr<std::mutex, void (*)(std::mutex*)> relock(&mutex_, [](std::mutex* mutex) { mutex->lock(); });
    return work();
  }

  // The callback runs without the lock, before the present call returns or waits. It is destroyed with the lock.
  void call_back(std::function<void()> callback) { callbacks_.push_back(std::move(callback)); }

  void wait_until(const std::function<bool()>& condition);
  void wake_waiters() { changed_.notify_all(); }

 private:
  void make_callbacks();
  void unlock();

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<std::function<void()>> callbacks_;
};

}  // namespace gcnsim::frontend
