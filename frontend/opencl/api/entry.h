#pragma once

#include <tuple>
#include <type_traits>

#include "frontend/opencl/api/info.h"
#include "frontend/opencl/objects/queue.h"

// The API is written as plain functions that take objects and throw. entry<function> is the C entry point for one:
// it takes the lock, checks the handles, and turns exceptions into codes. What the function returns decides which of
// the API's usual last parameters the entry point adds:
//
//   void       none
//   a pointer  errcode_ret
//   Info       param_value_size, param_value, param_value_size_ret
//   Command    num_events_in_wait_list, event_wait_list, event
namespace gcnsim::frontend::icd {

template <typename Work>
cl_int guarded(const Work& work) noexcept {
  const ApiLock::Call call;
  try {
    work();
    return CL_SUCCESS;
  } catch (...) {
    return report_current_exception();
  }
}

// Maps a parameter to the type that the C API passes: a handle for a reference to an object, or else the type itself.
template <typename T>
struct Passed {
  using Type = T;
  static T receive(T value) { return value; }
};
template <typename T>
struct Passed<T&> {
  using Type = typename T::Handle;
  static T& receive(Type handle) { return T::from(handle); }
};
template <typename T>
using AsPassed = typename Passed<T>::Type;

// Brace initialisation guarantees that the handles are checked from left to right.
template <typename Result, typename... Parameters>
Result call_with_objects(Result (*function)(Parameters...), AsPassed<Parameters>... arguments) {
  return std::apply(function, std::tuple<Parameters...>{Passed<Parameters>::receive(arguments)...});
}

template <auto kFunction, typename Signature = decltype(kFunction)>
struct Entry;

template <auto kFunction, typename... Parameters>
struct Entry<kFunction, void (*)(Parameters...)> {
  static cl_int call(AsPassed<Parameters>... arguments) {
    return guarded([&] { call_with_objects(kFunction, arguments...); });
  }
};

template <auto kFunction, typename Pointee, typename... Parameters>
struct Entry<kFunction, Pointee* (*)(Parameters...)> {
  static Pointee* call(AsPassed<Parameters>... arguments, cl_int* error) {
    Pointee* result = nullptr;
    const cl_int code = guarded([&] { result = call_with_objects(kFunction, arguments...); });
    if (error != nullptr) *error = code;
    return result;
  }
};

template <auto kFunction, typename... Parameters>
struct Entry<kFunction, Info (*)(Parameters...)> {
  static cl_int call(AsPassed<Parameters>... arguments, std::size_t room, void* destination, std::size_t* size) {
    return guarded([&] { call_with_objects(kFunction, arguments...).deliver(room, destination, size); });
  }
};

template <auto kFunction, typename... Parameters>
struct Entry<kFunction, Command (*)(Queue&, Parameters...)> {
  static cl_int call(cl_command_queue queue, AsPassed<Parameters>... arguments, cl_uint wait_count,
                     const cl_event* wait_list, cl_event* event) {
    return guarded([&] {
      Queue::from(queue).enqueue(call_with_objects(kFunction, queue, arguments...), {wait_count, wait_list, event});
    });
  }
};

template <auto kFunction>
constexpr auto entry = &Entry<kFunction>::call;

template <typename T>
void retain(T& object) {
  object.retain();
}
template <typename T>
void release(T& object) {
  object.release();
}

// Each fills in its part of the loader's table.
void add_platform_calls(cl_icd_dispatch& table);
void add_device_calls(cl_icd_dispatch& table);
void add_context_calls(cl_icd_dispatch& table);
void add_queue_calls(cl_icd_dispatch& table);
void add_event_calls(cl_icd_dispatch& table);
void add_buffer_calls(cl_icd_dispatch& table);
void add_transfer_calls(cl_icd_dispatch& table);
void add_program_calls(cl_icd_dispatch& table);
void add_kernel_calls(cl_icd_dispatch& table);
void add_launch_calls(cl_icd_dispatch& table);
void add_unsupported_calls(cl_icd_dispatch& table);

}  // namespace gcnsim::frontend::icd
