#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <utility>

#include "frontend/opencl/objects/error.h"
#include "frontend/runtime/api_lock.h"

namespace gcnsim::frontend::icd {

const cl_icd_dispatch& dispatch_table();

// Maps each live handle to its kind, which is identified by the error code for a bad handle of that kind. The addresses
// are inverted, or a leak checker would count every object as still in use.
inline std::unordered_map<std::uintptr_t, cl_int>& live_handles() {
  static auto& handles = *new std::unordered_map<std::uintptr_t, cl_int>;
  return handles;
}
inline std::uintptr_t handle_key(const void* handle) { return ~reinterpret_cast<std::uintptr_t>(handle); }

// What a handle points to. The loader finds the driver's entry points through its first word.
struct Dispatchable {
  const cl_icd_dispatch* table = &dispatch_table();
};

// An object that the program knows by a handle. It lives while the program holds a reference, which is counted here, or
// another object holds a shared_ptr. So a program that releases it too often cannot free it while a command uses it.
template <typename Self, typename HandleType, cl_int kInvalidHandle>
class Object : public Dispatchable, public std::enable_shared_from_this<Self> {
 public:
  using Handle = HandleType;

  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  // Throws unless the handle is that of a live object of this kind.
  static Self& from(Handle handle, cl_int otherwise = kInvalidHandle) {
    const auto live = live_handles().find(handle_key(handle));
    require(live != live_handles().end() && live->second == kInvalidHandle, otherwise);
    return static_cast<Self&>(*reinterpret_cast<Dispatchable*>(handle));
  }
  Handle handle() { return reinterpret_cast<Handle>(static_cast<Dispatchable*>(this)); }

  // A new object, to which the program holds the one reference.
  template <typename... Arguments>
  static Handle create(Arguments&&... arguments) {
    return std::make_shared<Self>(std::forward<Arguments>(arguments)...)->retain();
  }

  cl_uint references() const { return references_; }
  Handle retain() {
    if (references_++ == 0) held_by_program_ = this->shared_from_this();
    return handle();
  }
  void release() {
    require(references_ > 0, kInvalidHandle);
    if (--references_ == 0) std::exchange(held_by_program_, nullptr);
  }

 protected:
  ~Object() { live_handles().erase(handle_key(handle())); }

 private:
  friend Self;
  Object() { live_handles().emplace(handle_key(handle()), kInvalidHandle); }

  cl_uint references_ = 0;
  std::shared_ptr<Self> held_by_program_;
};

}  // namespace gcnsim::frontend::icd
