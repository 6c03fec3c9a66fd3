#include "frontend/hip/objects/callback_thread.h"

#include <deque>
#include <utility>

#include "frontend/runtime/api_lock.h"

namespace gcnsim::frontend::hip {

namespace {

struct DueCall {
  std::function<void()> function;
  std::function<void()> afterwards;
};

thread_local bool serves_callbacks = false;

[[noreturn]] void serve_callbacks(std::deque<DueCall>& due) {
  serves_callbacks = true;
  const ApiLock::Call lock;
  for (;; due.pop_front()) {
    ApiLock::get().wait_until([&] { return !due.empty(); });
    ApiLock::get().without_lock(due.front().function);
    due.front().afterwards();
  }
}

}  // namespace

void call_on_callback_thread(std::function<void()> function, std::function<void()> afterwards) {
  static std::deque<DueCall>& due = *[] {
    auto* calls = new std::deque<DueCall>;
    start_runtime_thread([calls] { serve_callbacks(*calls); });
    return calls;
  }();
  due.push_back({std::move(function), std::move(afterwards)});
  ApiLock::get().wake_waiters();
}

bool is_callback_thread() { return serves_callbacks; }

}  // namespace gcnsim::frontend::hip
