#include "tests/opencl/platform_test.h"

#include <cstdlib>
#include <numeric>

#include "frontend/runtime/session/settings.h"

namespace gcnsim::test {

namespace {

// The tests of faults know its line numbers.
constexpr const char* kSharedKernels = R"(kernel void add(global int* values, int amount) {
  values[get_global_id(0)] += amount;
}
kernel void wait_for_flag(volatile global int* flag) {
  while (*flag == 0) {}
}
kernel void describe_grid(global int* out) {
  if (get_global_id(0) != get_global_offset(0) || get_global_id(1) != get_global_offset(1) ||
      get_global_id(2) != get_global_offset(2)) return;
  *out++ = get_work_dim();
  for (int axis = 0; axis < 3; ++axis) {
    *out++ = get_global_id(axis);
    *out++ = get_global_size(axis);
    *out++ = get_local_size(axis);
  }
}
kernel void reverse(global int* values, local char* marks, local int* staged) {
  local int first;
  const int id = get_local_id(0), other = get_local_size(0) - 1 - id;
  if (id == 0) first = 1000;
  staged[id] = values[id];
  marks[id] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  values[id] = staged[other] + marks[other] + first;
}
typedef struct { char small; long large; } Pair;
kernel void gather(global int* out, char c, Pair pair, int3 v, constant int* table, global const int* restrict maybe) {
  vstore8((int8)(c, pair.small, pair.large >> 32, v, table[1], maybe ? *maybe : -1), 0, out);
}
kernel __attribute__((reqd_work_group_size(8, 2, 1))) void fixed(global int* out) { *out = 1; }
kernel void chase(global int* next, int steps) {
  int at = 0;
  while (steps--) at = next[at + get_local_id(0)];
  next[1] = at;
}
)";

void keep_message(const char* message, const void* /*details*/, std::size_t /*bytes*/, void* messages) {
  static_cast<std::vector<std::string>*>(messages)->emplace_back(message);
}

}  // namespace

cl_device_id open_device(const std::string& name) {
  const frontend::SessionOptions options{.given = {{"device", name}, {"set", "cus=8"}, {"max-cycles", "2000000"}}};
  setenv(frontend::SessionOptions::kVariable, options.variable_value().c_str(), 1);
  setenv("OCL_ICD_VENDORS", GCNSIM_OPENCL_DRIVER, 1);
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  EXPECT_CL(clGetPlatformIDs(1, &platform, nullptr));
  EXPECT_CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr));
  return device;
}

Ints iota(std::size_t count, cl_int first) {
  Ints values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

PlatformTest::PlatformTest() {
  context = own(clCreateContext(nullptr, 1, &device, keep_message, &context_messages, nullptr), clReleaseContext);
  queue = new_queue(CL_QUEUE_PROFILING_ENABLE);
}

// Oldest first, so that objects outlive the program's hold on what they were made from.
PlatformTest::~PlatformTest() {
  for (const auto& release : releases_) release();
}

cl_command_queue PlatformTest::new_queue(cl_command_queue_properties properties) {
  return own(clCreateCommandQueue(context, device, properties, nullptr), clReleaseCommandQueue);
}

cl_mem PlatformTest::new_buffer(Ints contents, cl_mem_flags flags) {
  return own(
      clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, contents.size() * sizeof(cl_int), contents.data(), nullptr),
      clReleaseMemObject);
}

cl_mem PlatformTest::sub_buffer(cl_mem parent, cl_buffer_region region, cl_mem_flags flags) {
  return own(clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr), clReleaseMemObject);
}

cl_event PlatformTest::user_event() { return own(clCreateUserEvent(context, nullptr), clReleaseEvent); }

cl_program PlatformTest::new_program(const char* source) {
  return own(clCreateProgramWithSource(context, 1, &source, nullptr, nullptr), clReleaseProgram);
}

cl_kernel PlatformTest::new_kernel(const char* name, const char* source) {
  cl_program program = new_program(source != nullptr ? source : kSharedKernels);
  EXPECT_CL(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr))
      << query_text(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
  return own(clCreateKernel(program, name, nullptr), clReleaseKernel);
}

cl_int PlatformTest::try_launch(cl_kernel kernel, const Sizes& global, const Sizes& local, const Sizes& offset,
                                cl_event* event) {
  return clEnqueueNDRangeKernel(queue, kernel, global.size(), offset.empty() ? nullptr : offset.data(), global.data(),
                                local.empty() ? nullptr : local.data(), 0, nullptr, event);
}

cl_event PlatformTest::launch(cl_kernel kernel, const Sizes& global, const Sizes& local, const Sizes& offset) {
  cl_event event = nullptr;
  EXPECT_CL(try_launch(kernel, global, local, offset, &event));
  return own(event, clReleaseEvent);
}

Ints PlatformTest::read(cl_mem buffer) {
  const auto bytes = query<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE);
  Ints values(bytes / sizeof(cl_int));
  EXPECT_CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, values.data(), 0, nullptr, nullptr));
  return values;
}

double PlatformTest::nanoseconds(cl_event event) {
  return static_cast<double>(query<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END) -
                             query<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START));
}

}  // namespace gcnsim::test
