#include "frontend/opencl/objects/runtime.h"

#include <utility>

namespace gcnsim::frontend::icd {

Runtime& Runtime::get() {
  static Runtime& runtime = *new Runtime;
  return runtime;
}

Runtime::Call::~Call() { get().unlock(); }

void Runtime::wait_until(const std::function<bool()>& condition) {
  // A callback may be what ends the wait.
  make_callbacks();
  changed_.wait(mutex_, condition);
}

bool Runtime::has_handle(const void* handle, cl_int kind) const {
  const auto found = kinds_.find(key(handle));
  return found != kinds_.end() && found->second == kind;
}

void Runtime::make_callbacks() {
  // Destroying a callback may release an object that has callbacks of its own.
  while (!callbacks_.empty()) {
    const auto due = std::exchange(callbacks_, {});
    mutex_.unlock();
    for (const auto& callback : due) callback();
    mutex_.lock();
  }
}

void Runtime::unlock() {
  make_callbacks();
  mutex_.unlock();
}

}  // namespace gcnsim::frontend::icd
