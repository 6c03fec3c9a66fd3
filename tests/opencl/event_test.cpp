#include "tests/opencl/platform_test.h"

namespace gcnsim::test {
namespace {

using testing::ElementsAre;

class OpenClEvents : public PlatformTest {
 protected:
  cl_event fill(cl_command_queue in, cl_int value, cl_event after = nullptr) {
    cl_event event = nullptr;
    EXPECT_CL(clEnqueueFillBuffer(in, cell, &value, 4, 0, 4, after != nullptr ? 1 : 0,
                                  after != nullptr ? &after : nullptr, &event));
    return own(event, clReleaseEvent);
  }

  static void note_status(cl_event /*event*/, cl_int status, void* statuses) {
    static_cast<Ints*>(statuses)->push_back(status);
  }

  cl_mem cell = new_buffer({0});
};

TEST_F(OpenClEvents, AUserEventHoldsUpItsQueueAndWhatWaitsForThat) {
  cl_event gate = user_event();
  cl_command_queue held = new_queue();
  fill(held, 1, gate);
  cl_event second = fill(held, 2);
  cl_event elsewhere = fill(new_queue(), 3, second);
  EXPECT_EQ(status_of(gate), CL_SUBMITTED);
  EXPECT_EQ(status_of(second), CL_QUEUED);
  EXPECT_THAT(read(cell), ElementsAre(0));
  ASSERT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_CL(clWaitForEvents(1, &elsewhere));
  EXPECT_THAT(read(cell), ElementsAre(3));
  EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
  EXPECT_EQ(clSetUserEventStatus(second, CL_COMPLETE), CL_INVALID_EVENT);
}

TEST_F(OpenClEvents, KernelsOfTwoQueuesOverlapAndMayWaitForEachOther) {
  constexpr const char* kHandshake = R"(
      kernel void meet(global int* flags, int own) {
        atomic_xchg(flags + own, 1);
        while (atomic_add(flags + 1 - own, 0) == 0) {}
        flags[2 + own] = 7;
      })";
  cl_mem flags = new_buffer({0, 0, 0, 0});
  cl_kernel meet = new_kernel("meet", kHandshake);
  cl_command_queue other = new_queue(CL_QUEUE_PROFILING_ENABLE);
  cl_event first = launch(with_arguments(meet, flags, 0), {1});
  cl_event second = nullptr;
  ASSERT_CL(clEnqueueTask(other, with_arguments(meet, flags, 1), 0, nullptr, &second));
  own(second, clReleaseEvent);
  while (status_of(second) != CL_COMPLETE) ASSERT_GE(status_of(first), CL_COMPLETE);
  EXPECT_THAT(read(flags), ElementsAre(1, 1, 7, 7));
  EXPECT_LT(query<cl_ulong>(clGetEventProfilingInfo, second, CL_PROFILING_COMMAND_START),
            query<cl_ulong>(clGetEventProfilingInfo, first, CL_PROFILING_COMMAND_END));
}

TEST_F(OpenClEvents, OutOfOrderCommandsPassMarkersButNotBarriers) {
  cl_command_queue loose = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event gate = user_event();
  fill(loose, 1, gate);
  cl_event marker = nullptr;
  ASSERT_CL(clEnqueueMarker(loose, &marker));
  own(marker, clReleaseEvent);
  cl_event passing = fill(loose, 2);
  EXPECT_CL(clWaitForEvents(1, &passing));
  ASSERT_CL(clEnqueueBarrier(loose));
  EXPECT_EQ(status_of(fill(loose, 3)), CL_QUEUED);
  EXPECT_EQ(status_of(marker), CL_QUEUED);
  ASSERT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_CL(clFinish(loose));
  EXPECT_EQ(status_of(marker), CL_COMPLETE);
  EXPECT_THAT(read(cell), ElementsAre(3));

  gate = user_event();
  ASSERT_CL(clEnqueueWaitForEvents(loose, 1, &gate));
  EXPECT_EQ(status_of(fill(loose, 4)), CL_QUEUED);
  ASSERT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_CL(clFinish(loose));
  EXPECT_THAT(read(cell), ElementsAre(4));
}

TEST_F(OpenClEvents, AFailedUserEventCancelsOnlyWhatWaitsForIt) {
  cl_event gate = user_event();
  cl_event cancelled = fill(queue, 1, gate);
  Ints statuses;
  ASSERT_CL(clSetEventCallback(cancelled, CL_COMPLETE, note_status, &statuses));
  ASSERT_CL(clSetUserEventStatus(gate, -99));
  EXPECT_THAT(statuses, ElementsAre(testing::Lt(0)));
  EXPECT_EQ(clWaitForEvents(1, &cancelled), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  cl_int value = 0;
  EXPECT_EQ(clEnqueueReadBuffer(queue, cell, CL_TRUE, 0, 4, &value, 1, &cancelled, nullptr),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_THAT(read(cell), ElementsAre(0));
}

TEST_F(OpenClEvents, CallbacksComeOnceEachAndInTheOrderOfTheStatuses) {
  cl_event gate = user_event();
  cl_event event = fill(queue, 1, gate);
  Ints statuses;
  for (const cl_int status : {CL_COMPLETE, CL_SUBMITTED, CL_RUNNING})
    ASSERT_CL(clSetEventCallback(event, status, note_status, &statuses));
  EXPECT_THAT(statuses, ElementsAre());
  ASSERT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  ASSERT_CL(clSetEventCallback(event, CL_RUNNING, note_status, &statuses));
  EXPECT_THAT(statuses, ElementsAre(CL_SUBMITTED, CL_RUNNING, CL_COMPLETE, CL_RUNNING));
}

TEST_F(OpenClEvents, ACallbackMayCallTheApiAndReleaseItsEvent) {
  cl_event first = clCreateUserEvent(context, nullptr);
  cl_event second = user_event();
  fill(queue, 7, second);
  const auto relay = [](cl_event event, cl_int /*status*/, void* next) {
    EXPECT_CL(clReleaseEvent(event));
    EXPECT_CL(clSetUserEventStatus(static_cast<cl_event>(next), CL_COMPLETE));
  };
  ASSERT_CL(clSetEventCallback(first, CL_COMPLETE, relay, second));
  ASSERT_CL(clSetUserEventStatus(first, CL_COMPLETE));
  EXPECT_THAT(read(cell), ElementsAre(7));
}

TEST_F(OpenClEvents, TimesExistOnlyForCompleteCommandsOfAProfilingQueue) {
  cl_event gate = user_event();
  cl_event early = fill(new_queue(CL_QUEUE_PROFILING_ENABLE), 1, gate);
  cl_event overtaking = fill(queue, 2);
  for (cl_event event : {gate, early, fill(new_queue(), 3)})
    EXPECT_EQ(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 0, nullptr, nullptr),
              CL_PROFILING_INFO_NOT_AVAILABLE);
  ASSERT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  const auto time = [](cl_event event, cl_profiling_info name) {
    return query<cl_ulong>(clGetEventProfilingInfo, event, name);
  };
  EXPECT_LE(time(early, CL_PROFILING_COMMAND_QUEUED), time(overtaking, CL_PROFILING_COMMAND_START));
  EXPECT_LT(time(overtaking, CL_PROFILING_COMMAND_END), time(early, CL_PROFILING_COMMAND_SUBMIT));
  EXPECT_LE(time(early, CL_PROFILING_COMMAND_SUBMIT), time(early, CL_PROFILING_COMMAND_START));
}

TEST_F(OpenClEvents, TransfersRunAtTheRatesOfTheDeviceFile) {
  constexpr std::size_t kBytes = 1 << 20;
  const Ints host(2 * kBytes / sizeof(cl_int));
  cl_mem from = new_buffer(host);
  cl_mem to = new_buffer(host);
  const auto write_time = [&](std::size_t bytes) {
    cl_event event = nullptr;
    EXPECT_CL(clEnqueueWriteBuffer(queue, to, CL_TRUE, 0, bytes, host.data(), 0, nullptr, &event));
    return nanoseconds(own(event, clReleaseEvent));
  };
  const auto copy_time = [&](std::size_t bytes) {
    cl_event event = nullptr;
    EXPECT_CL(clEnqueueCopyBuffer(queue, from, to, 0, 0, bytes, 0, nullptr, &event));
    return nanoseconds(own(event, clReleaseEvent));
  };
  // A rate in GB/s is one in bytes per nanosecond.
  EXPECT_NEAR(write_time(kBytes), 10'000 + kBytes / 13.0, 1);
  EXPECT_NEAR(copy_time(2 * kBytes) - copy_time(kBytes), kBytes / (256 * 0.9) + kBytes / (256 * 0.72), 1);
}

}  // namespace
}  // namespace gcnsim::test
