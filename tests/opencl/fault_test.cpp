#include "tests/opencl/platform_test.h"

namespace gcnsim::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using OpenClFaults = PlatformTest;

TEST_F(OpenClFaults, AStrayAccessFailsItsEventAndIsExplained) {
  cl_kernel kernel = with_arguments(new_kernel("add"), new_buffer(Ints(64)), 1);
  testing::internal::CaptureStderr();
  cl_event event = launch(kernel, {128});
  const auto is_diagnosis = AllOf(HasSubstr(":2: in kernel 'add'"), HasSubstr("past the end of buffer"),
                                  HasSubstr("argument 'values' is in buffer"));
  EXPECT_THAT(testing::internal::GetCapturedStderr(), is_diagnosis);
  EXPECT_THAT(context_messages, ElementsAre(is_diagnosis));
  EXPECT_EQ(status_of(event), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

TEST_F(OpenClFaults, AQueueFailsUntilTheProgramHasBeenToldAndStartsAgain) {
  cl_mem value = new_buffer({0});
  cl_kernel kernel = new_kernel("add");
  launch(with_arguments(kernel, cl_mem{}, 1), {1});
  EXPECT_THAT(context_messages, ElementsAre(HasSubstr("null pointer")));
  launch(with_arguments(kernel, value, 20), {1});
  EXPECT_EQ(clFinish(queue), CL_OUT_OF_RESOURCES);
  cl_int result = 0;
  EXPECT_EQ(clEnqueueReadBuffer(queue, value, CL_TRUE, 0, 4, &result, 0, nullptr, nullptr), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(refusal_of(clEnqueueMapBuffer, queue, value, CL_TRUE, CL_MAP_READ, 0, 4, 0, nullptr, nullptr),
            CL_OUT_OF_RESOURCES);

  launch(with_arguments(kernel, value, 300), {1});
  EXPECT_CL(clFinish(queue));
  EXPECT_THAT(read(value), ElementsAre(300));
}

TEST_F(OpenClFaults, AHangEndsAtTheWatchdogAndSparesOtherQueues) {
  cl_mem flag = new_buffer({0});
  launch(with_arguments(new_kernel("wait_for_flag"), flag), {1});
  EXPECT_THAT(context_messages, ElementsAre(HasSubstr(":5: in kernel 'wait_for_flag'")));
  EXPECT_EQ(clFinish(queue), CL_OUT_OF_RESOURCES);
  queue = new_queue();
  EXPECT_THAT(read(flag), ElementsAre(0));
}

}  // namespace
}  // namespace gcnsim::test
