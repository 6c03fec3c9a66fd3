#include <array>
#include <future>
#include <thread>

#include "tests/opencl/platform_test.h"

namespace gcnsim::test {
namespace {

using OpenClThreads = PlatformTest;

// Builds a program, and adds 1 to the buffer many times through a queue of its own and a shared one.
void add_ones(cl_context context, cl_device_id device, cl_command_queue shared, cl_mem total, int rounds) {
  const char* source = "kernel void bump(global int* values) { atomic_inc(values + get_global_id(0)); }";
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  ASSERT_CL(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
  cl_command_queue mine = clCreateCommandQueue(context, device, 0, nullptr);
  for (int round = 0; round < rounds; ++round) {
    cl_kernel kernel = clCreateKernel(program, "bump", nullptr);
    cl_event gate = clCreateUserEvent(context, nullptr);
    cl_event done = nullptr;
    const std::size_t items = 64;
    ASSERT_CL(clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<void*>(&total)));
    ASSERT_CL(
        clEnqueueNDRangeKernel(round % 2 == 0 ? mine : shared, kernel, 1, nullptr, &items, nullptr, 1, &gate, &done));
    EXPECT_CL(clReleaseKernel(kernel));
    ASSERT_CL(clSetEventCallback(
        done, CL_COMPLETE, [](cl_event, cl_int, void* event) { clReleaseEvent(static_cast<cl_event>(event)); }, gate));
    std::this_thread::yield();
    EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_CL(clWaitForEvents(1, &done));
    EXPECT_CL(clReleaseEvent(done));
  }
  EXPECT_CL(clReleaseCommandQueue(mine));
  EXPECT_CL(clReleaseProgram(program));
}

TEST_F(OpenClThreads, SeveralBuildAndLaunchAtOnce) {
  constexpr int kRounds = 100;
  cl_mem total = new_buffer(iota(64));
  std::array<std::thread, 4> threads;
  for (std::thread& thread : threads) thread = std::thread(add_ones, context, device, queue, total, kRounds);
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(read(total), iota(64, kRounds * threads.size()));
}

TEST_F(OpenClThreads, BlockingCallsWaitForAnotherThreadsUserEvent) {
  cl_mem values = new_buffer(iota(64));
  cl_event gate = user_event();
  ASSERT_CL(clEnqueueBarrierWithWaitList(queue, 1, &gate, nullptr));
  cl_event added = launch(with_arguments(new_kernel("add"), values, 5), {64});
  auto reader = std::async(std::launch::async, [&] { return read(values); });
  auto finisher = std::async(std::launch::async, [&] { return clFinish(queue); });
  auto waiter = std::async(std::launch::async, [&] { return clWaitForEvents(1, &added); });
  EXPECT_EQ(reader.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
  EXPECT_EQ(finisher.wait_for(std::chrono::seconds(0)), std::future_status::timeout);
  EXPECT_EQ(waiter.wait_for(std::chrono::seconds(0)), std::future_status::timeout);
  EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(reader.get(), iota(64, 5));
  EXPECT_CL(finisher.get());
  EXPECT_CL(waiter.get());
}

}  // namespace
}  // namespace gcnsim::test
