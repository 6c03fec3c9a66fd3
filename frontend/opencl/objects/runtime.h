#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "frontend/opencl/objects/error.h"

namespace gcnsim::frontend::icd {

// What the threads of a program share. One lock guards every object, and each call of the API holds it, except
// while it waits, compiles or calls the program back. The driver has no thread of its own.
class Runtime {
 public:
  // It is never destroyed, since programs release objects from their own static destructors.
  static Runtime& get();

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

  // The live handles. A kind of object is known by the error code for a bad handle of that kind.
  void add_handle(const void* handle, cl_int kind) { kinds_.emplace(key(handle), kind); }
  void remove_handle(const void* handle) { kinds_.erase(key(handle)); }
  bool has_handle(const void* handle, cl_int kind) const;

 private:
  // Inverted, or a leak checker would count every object as still in use.
  static std::uintptr_t key(const void* handle) { return ~reinterpret_cast<std::uintptr_t>(handle); }
  void make_callbacks();
  void unlock();

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<std::function<void()>> callbacks_;
  std::unordered_map<std::uintptr_t, cl_int> kinds_;
};

}  // namespace gcnsim::frontend::icd
