#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl.h>
#include <gmock/gmock.h>

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#define ASSERT_CL(call) ASSERT_EQ(call, CL_SUCCESS)
#define EXPECT_CL(call) EXPECT_EQ(call, CL_SUCCESS)

namespace gcnsim::test {

using Ints = std::vector<cl_int>;
using Sizes = std::vector<std::size_t>;

// Points the real ICD loader at the driver, as `gcnsim exec` does. Only a process's first call has a say.
cl_device_id open_device(const std::string& name);

Ints iota(std::size_t count, cl_int first = 0);

// query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_VENDOR_ID)
template <typename T, typename Getter, typename... Keys>
T query(Getter get, Keys... keys) {
  T value{};
  std::size_t size = 0;
  EXPECT_CL(get(keys..., sizeof(T), static_cast<void*>(&value), &size));
  EXPECT_EQ(size, sizeof(T));
  return value;
}

template <typename Getter, typename... Keys>
std::string query_text(Getter get, Keys... keys) {
  std::size_t size = 0;
  EXPECT_CL(get(keys..., 0, nullptr, &size));
  std::string text(size, '?');
  EXPECT_CL(get(keys..., size, text.data(), nullptr));
  return text.substr(0, text.find('\0'));
}

// The code of a call that should make no object.
template <typename Create, typename... Arguments>
cl_int refusal_of(Create create, Arguments... arguments) {
  cl_int error = CL_SUCCESS;
  EXPECT_EQ(create(arguments..., &error), nullptr);
  return error;
}

inline cl_int status_of(cl_event event) {
  return query<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

// A context and a profiling queue on an rx580 with 8 CUs. What it makes, it releases.
class PlatformTest : public testing::Test {
 protected:
  PlatformTest();
  ~PlatformTest() override;

  template <typename Handle>
  Handle own(Handle handle, cl_int (*release)(Handle)) {
    EXPECT_NE(handle, nullptr);
    releases_.emplace_back([=] { EXPECT_CL(release(handle)); });
    return handle;
  }

  cl_command_queue new_queue(cl_command_queue_properties properties = 0);
  cl_mem new_buffer(Ints contents, cl_mem_flags flags = CL_MEM_READ_WRITE);
  cl_mem sub_buffer(cl_mem parent, cl_buffer_region region, cl_mem_flags flags = 0);
  cl_event user_event();
  cl_program new_program(const char* source);
  // From `source`, or else from the kernels that most tests share.
  cl_kernel new_kernel(const char* name, const char* source = nullptr);

  template <typename... Values>
  static cl_kernel with_arguments(cl_kernel kernel, Values... values) {
    cl_uint position = 0;
    for (const cl_int code : {clSetKernelArg(kernel, position++, sizeof(Values), static_cast<const void*>(&values))...})
      EXPECT_CL(code);
    return kernel;
  }

  // An empty group or offset is left to the platform.
  cl_int try_launch(cl_kernel kernel, const Sizes& global, const Sizes& local = {}, const Sizes& offset = {},
                    cl_event* event = nullptr);
  cl_event launch(cl_kernel kernel, const Sizes& global, const Sizes& local = {}, const Sizes& offset = {});
  Ints read(cl_mem buffer);
  static double nanoseconds(cl_event event);

  cl_device_id device = open_device("rx580");
  std::vector<std::string> context_messages;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;

 private:
  std::vector<std::function<void()>> releases_;
};

}  // namespace gcnsim::test
