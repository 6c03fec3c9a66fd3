// An ordinary OpenCL program, for the tests of `gcnsim exec`. Each argument names a step to take.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <numeric>
#include <string>
#include <vector>

namespace {

constexpr std::size_t kItems = 256;

// The test supplies the header.
constexpr const char* kSource = R"(
#include "weights.h"
typedef struct { char tag; float weight; } Mixed;
typedef int Number;

kernel void scale(global const Number* in, global Number* out, int factor) {
  out[get_global_id(0)] = in[get_global_id(0)] * factor;
}
kernel void count(global int* counts) { ++counts[get_global_id(0)]; }
kernel void grind(global int* out) {
  int x = get_global_id(0);
  for (int i = 0; i < 1000; ++i) x = x * x + i;
  if (get_global_id(0) < 256) out[get_global_id(0)] = x & 255;
}
kernel void gather(global const int* in, global const int* index, global int* out) {
  out[get_global_id(0)] = in[index[get_global_id(0)] & 255];
}
kernel void wild(global int* out) { out[get_global_id(0) + (1 << 20)] = 1; }
kernel void overrun(volatile global int* small, global int* out) { small[9] = 7; out[0] = small[9]; }
kernel void lucky(global int* out) {
  local int seen[65];
  seen[get_local_id(0)] = out[0];
  out[get_global_id(0)] = seen[get_local_id(0) + 1];
}
kernel void hungry(global int* data) {
  int kept[40];
  #pragma unroll
  for (int i = 0; i < 40; ++i) kept[i] = ((volatile global int*)data)[i];
  #pragma unroll
  for (int i = 0; i < 40; ++i) ((volatile global int*)data)[64 + i] = kept[39 - i];
}
kernel void everything(global int* whole, global int* same, global int* part, global int* absent, local int* shared,
                       float4 vector, Mixed mixed, ulong large, float not_a_number) {
  int i = get_local_id(0);
  shared[i] = whole[i] + get_global_id(0) + 1000 * get_work_dim() + get_global_offset(1);
  barrier(CLK_LOCAL_MEM_FENCE);
  part[i] = shared[63 - i] * WEIGHT + sizeof(TEXT) + (absent == 0);
  barrier(CLK_GLOBAL_MEM_FENCE);
  same[i] = whole[128 + i] + as_int(vector.y) + mixed.tag + as_int(mixed.weight) + (large >> 60) + as_int(not_a_number);
})";

void check(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(status));
}

template <typename Function, typename... Arguments>
auto create(Function function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  auto* object = function(arguments..., &status);
  check(status);
  return object;
}

struct LocalBytes {
  std::size_t bytes;
};

// Its objects last as long as the process, as in many real programs.
class Client {
 public:
  Client() {
    cl_platform_id platform = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr));
    context_ = create(clCreateContext, nullptr, 1, &device_, nullptr, nullptr);
    queue_ = create(clCreateCommandQueue, context_, device_, CL_QUEUE_PROFILING_ENABLE);
    const char* source = kSource;
    program_ = create(clCreateProgramWithSource, context_, 1, &source, nullptr);
    check(clBuildProgram(program_, 1, &device_, R"(-I headers -DTEXT="\"a b\"")", nullptr, nullptr));
  }

  std::string device_name() const {
    std::array<char, 256> name{};
    check(clGetDeviceInfo(device_, CL_DEVICE_NAME, name.size(), name.data(), nullptr));
    return name.data();
  }

  cl_mem counting_buffer(int first, std::size_t items = kItems) const {
    std::vector<int> values(items);
    std::iota(values.begin(), values.end(), first);
    return create(clCreateBuffer, context_, CL_MEM_COPY_HOST_PTR, items * sizeof(int), values.data());
  }

  template <typename... Arguments>
  cl_kernel kernel(const char* name, const Arguments&... arguments) const {
    cl_kernel made = create(clCreateKernel, program_, name);
    cl_uint position = 0;
    (set_argument(made, position++, arguments), ...);
    return made;
  }

  // Prints the nanoseconds that it took.
  void launch(cl_kernel kernel, std::vector<std::size_t> global = {kItems},
              std::vector<std::size_t> offset = {0}) const {
    const std::array<std::size_t, 3> local{64, 1, 1};
    cl_event event = nullptr;
    check(clEnqueueNDRangeKernel(queue_, kernel, global.size(), offset.data(), global.data(), local.data(), 0, nullptr,
                                 &event));
    check(clWaitForEvents(1, &event));
    std::cout << time_of(event, CL_PROFILING_COMMAND_END) - time_of(event, CL_PROFILING_COMMAND_START) << '\n'
              << std::flush;
    check(clReleaseEvent(event));
  }

  void clear(cl_mem buffer, std::size_t first, std::size_t items) const {
    const int zero = 0;
    check(clEnqueueFillBuffer(queue_, buffer, &zero, sizeof zero, first * sizeof(int), items * sizeof(int), 0, nullptr,
                              nullptr));
  }

  void write_one(cl_mem buffer) const {
    const int zero = 0;
    check(clEnqueueWriteBuffer(queue_, buffer, CL_TRUE, 0, sizeof zero, &zero, 0, nullptr, nullptr));
  }

  void copy_one(cl_mem from, cl_mem to) const {
    check(clEnqueueCopyBuffer(queue_, from, to, 0, 0, sizeof(int), 0, nullptr, nullptr));
  }

  void map(cl_mem buffer, cl_map_flags flags) const {
    void* mapped =
        create(clEnqueueMapBuffer, queue_, buffer, CL_TRUE, flags, 0, kItems * sizeof(int), 0, nullptr, nullptr);
    check(clEnqueueUnmapMemObject(queue_, buffer, mapped, 0, nullptr, nullptr));
  }

  void save(cl_mem buffer, const char* path) const {
    std::array<char, kItems * sizeof(int)> bytes{};
    check(clEnqueueReadBuffer(queue_, buffer, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr));
    std::ofstream(path, std::ios::binary).write(bytes.data(), bytes.size());
  }

 private:
  template <typename Value>
  static void set_argument(cl_kernel kernel, cl_uint position, const Value& value) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle
    check(clSetKernelArg(kernel, position, sizeof(Value), static_cast<const void*>(&value)));
  }
  static void set_argument(cl_kernel kernel, cl_uint position, const LocalBytes& local) {
    check(clSetKernelArg(kernel, position, local.bytes, nullptr));
  }
  static cl_ulong time_of(cl_event event, cl_profiling_info moment) {
    cl_ulong nanoseconds = 0;
    check(clGetEventProfilingInfo(event, moment, sizeof nanoseconds, &nanoseconds, nullptr));
    return nanoseconds;
  }

  cl_device_id device_ = nullptr;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  cl_program program_ = nullptr;
};

void launch_everything(const Client& client) {
  struct Mixed {
    char tag;
    float weight;
  };
  cl_mem whole = client.counting_buffer(5);
  const cl_buffer_region region{128 * sizeof(int), 64 * sizeof(int)};
  cl_mem part = create(clCreateSubBuffer, whole, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
  const cl_uint nan_with_payload = 0x7fc01234;
  client.launch(client.kernel("everything", whole, whole, part, cl_mem{}, LocalBytes{64 * sizeof(int)},
                              cl_float4{{1, 0.1F, 3, 4}}, Mixed{7, -0.0F}, ~cl_ulong{0}, nan_with_payload),
                {64, 1, 1}, {10, 20, 0});
  client.save(whole, "everything.bin");
}

void take_steps(const std::vector<std::string>& names) {
  const Client client;
  cl_mem in = client.counting_buffer(0);
  cl_mem out = client.counting_buffer(1000);
  cl_kernel count = client.kernel("count", out);
  const std::map<std::string, std::function<void()>> steps{
      {"name", [&] { std::cout << client.device_name() << '\n'; }},
      {"double", [&] { client.launch(client.kernel("scale", in, out, 2)); }},
      {"triple", [&] { client.launch(client.kernel("scale", in, out, 3)); }},
      {"count", [&] { client.launch(count); }},
      {"grind", [&] { client.launch(client.kernel("grind", out), {1 << 18}); }},
      {"gather", [&] { client.launch(client.kernel("gather", in, out, client.counting_buffer(0))); }},
      {"clear", [&] { client.clear(out, 0, kItems); }},
      {"clear-middle", [&] { client.clear(out, 1, kItems - 2); }},
      {"clear-last", [&] { client.clear(out, kItems - 1, 1); }},
      {"write-first", [&] { client.write_one(out); }},
      {"copy-first", [&] { client.copy_one(in, out); }},
      {"map", [&] { client.map(out, CL_MAP_WRITE); }},
      {"discard", [&] { client.map(out, CL_MAP_WRITE_INVALIDATE_REGION); }},
      {"wild", [&] { client.launch(client.kernel("wild", out)); }},
      {"overrun", [&] { client.launch(client.kernel("overrun", client.counting_buffer(0, 8), out)); }},
      {"lucky", [&] { client.launch(client.kernel("lucky", out)); }},
      {"hungry", [&] { client.launch(client.kernel("hungry", out), {64}); }},
      {"everything", [&] { launch_everything(client); }},
      {"save", [&] { client.save(out, "out.bin"); }},
      {"leave", [] { check(chdir("/")); }},
      {"crash", [] { std::raise(SIGKILL); }},
      {"fork", [] { fork() == 0 ? std::exit(0) : static_cast<void>(wait(nullptr)); }},
  };
  for (const std::string& name : names) steps.at(name)();
}

}  // namespace

// Releasing nothing is part of the act, so the driver's leaks are left for tests/opencl to find.
extern "C" int __lsan_is_turned_off() { return 1; }

int main(int argc, char** argv) try {
  take_steps({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::cout << error.what() << '\n';
  return 9;
}
