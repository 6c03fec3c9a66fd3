#include <cstdio>
#include <cstdlib>
#include <locale>

#include "tests/opencl/platform_test.h"
#include "tests/support/scratch_folder.h"

namespace gcnsim::test {
namespace {

using testing::ElementsAre;
using OpenClLaunches = PlatformTest;

TEST_F(OpenClLaunches, KernelsSeeTheirDimensionsOffsetsAndSizes) {
  cl_mem out = new_buffer(Ints(10));
  cl_kernel kernel = with_arguments(new_kernel("describe_grid"), out);
  launch(kernel, {8, 6, 4}, {4, 3, 2}, {100, 200, 300});
  EXPECT_THAT(read(out), ElementsAre(3, 100, 8, 4, 200, 6, 3, 300, 4, 2));
  launch(kernel, {1, 1}, {1, 1});
  EXPECT_THAT(read(out), ElementsAre(2, 0, 1, 1, 0, 1, 1, 0, 1, 1));
}

TEST_F(OpenClLaunches, AGroupLeftToThePlatformCoversAnyGridExactly) {
  cl_kernel kernel = new_kernel("add");
  for (const std::size_t items : {1, 63, 257, 1000, 4096}) {
    cl_mem values = new_buffer(iota(items));
    launch(with_arguments(kernel, values, 3), {items});
    EXPECT_EQ(read(values), iota(items, 3));
  }
}

TEST_F(OpenClLaunches, LocalArgumentsHaveRoomOfTheirOwnInGroupsUpToTheLargest) {
  cl_kernel kernel = new_kernel("reverse");
  for (const std::size_t items : {67, 1024}) {
    cl_mem values = new_buffer(iota(items));
    with_arguments(kernel, values);
    ASSERT_CL(clSetKernelArg(kernel, 1, items, nullptr));
    ASSERT_CL(clSetKernelArg(kernel, 2, 4 * items, nullptr));
    EXPECT_GE(query<cl_ulong>(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE), 5 * items);
    launch(kernel, {items}, {items});
    const Ints ascending = iota(items, 1001);
    EXPECT_EQ(read(values), Ints(ascending.rbegin(), ascending.rend()));
  }
  ASSERT_CL(clSetKernelArg(kernel, 2, SIZE_MAX, nullptr));
  EXPECT_EQ(try_launch(kernel, {1}), CL_OUT_OF_RESOURCES);
  EXPECT_CL(clFinish(queue)) << "a launch that is refused does the queue no harm";
}

TEST_F(OpenClLaunches, ArgumentsOfEveryKindArrive) {
  struct Pair {
    cl_char small;
    cl_long large;
  };
  cl_mem out = new_buffer(Ints(8));
  cl_mem table = new_buffer({70, 71});
  cl_kernel kernel = with_arguments(new_kernel("gather"), out, cl_char{-3}, Pair{4, cl_long{5} << 32},
                                    cl_int3{{6, 7, 8}}, table, table);
  launch(kernel, {1});
  EXPECT_THAT(read(out), ElementsAre(-3, 4, 5, 6, 7, 8, 71, 70));
  ASSERT_CL(clSetKernelArg(kernel, 5, sizeof(cl_mem), nullptr));
  launch(kernel, {1});
  EXPECT_EQ(read(out).back(), -1);
}

TEST_F(OpenClLaunches, ArgumentsAreThoseAtTheTimeOfEnqueueing) {
  cl_event gate = user_event();
  ASSERT_CL(clEnqueueBarrierWithWaitList(queue, 1, &gate, nullptr));
  cl_mem value = new_buffer({0});
  cl_kernel kernel = new_kernel("add");
  for (const cl_int amount : {1, 20, 300}) launch(with_arguments(kernel, value, amount), {1});
  ASSERT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_THAT(read(value), ElementsAre(321));
}

TEST_F(OpenClLaunches, BadArgumentsAndGridsGiveTheSpecifiedCodes) {
  cl_kernel add = new_kernel("add");
  const cl_long wide = 1;
  EXPECT_EQ(clSetKernelArg(add, 2, 4, &wide), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(clSetKernelArg(add, 1, 8, &wide), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetKernelArg(add, 1, 4, nullptr), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArg(add, 0, 8, &wide), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(try_launch(add, {1}), CL_INVALID_KERNEL_ARGS);

  cl_mem released = clCreateBuffer(context, 0, 4, nullptr, nullptr);
  with_arguments(add, released, 1);
  ASSERT_CL(clReleaseMemObject(released));
  EXPECT_EQ(try_launch(add, {1}), CL_INVALID_KERNEL_ARGS);

  with_arguments(add, new_buffer({0}));
  EXPECT_EQ(try_launch(add, {1, 1, 1, 1}), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(try_launch(add, {0}), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(try_launch(add, {std::size_t{1} << 32}), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(try_launch(add, {2}, {}, {SIZE_MAX}), CL_INVALID_GLOBAL_OFFSET);
  EXPECT_EQ(try_launch(add, {10}, {4}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(try_launch(add, {64, 32}, {64, 32}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(try_launch(add, {2048}, {2048}), CL_INVALID_WORK_ITEM_SIZE);

  cl_kernel fixed = with_arguments(new_kernel("fixed"), new_buffer({0}));
  EXPECT_EQ(try_launch(fixed, {8, 2}, {4, 2}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_CL(try_launch(fixed, {8, 2}, {8, 2}));
}

TEST_F(OpenClLaunches, PrintfReachesStandardOutputByTheEndOfTheLaunch) {
  cl_kernel kernel = new_kernel("greet", R"(kernel void greet(int n) { printf("%d is %s\n", n, "odd"); })");
  testing::internal::CaptureStdout();
  for (const cl_int n : {3, 5}) launch(with_arguments(kernel, n), {1});
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "3 is odd\n5 is odd\n");
}

TEST_F(OpenClLaunches, TheProgramsLocaleChangesNothing) {
  const ScratchFolder locales;
  ASSERT_EQ(std::system(("localedef -i de_DE -f ISO-8859-1 '" + locales.path("de_DE'")).c_str()), 0);
  setenv("LOCPATH", locales.path().c_str(), 1);
  const std::locale before = std::locale::global(std::locale("de_DE"));
  cl_kernel kernel = new_kernel("show", R"(kernel void show(float x) { printf("%.1f %d\n", x * 1000.5f, 1234567); })");
  testing::internal::CaptureStdout();
  launch(with_arguments(kernel, 3.0F), {1});
  std::printf("%.1f", 0.5);
  std::locale::global(before);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "3001.5 1234567\n0,5");
}

TEST_F(OpenClLaunches, ASecondLaunchFindsItsDataInL2) {
  constexpr cl_int kSteps = 1000;
  constexpr cl_int kStride = 32;
  cl_kernel kernel = new_kernel("chase");
  const auto time_on = [&](cl_mem links) { return nanoseconds(launch(with_arguments(kernel, links, kSteps), {1})); };
  cl_mem links = new_buffer(iota(kSteps * kStride, kStride));
  const double cold = time_on(links);
  const double warm = time_on(links);
  const double other_data = time_on(new_buffer(iota(kSteps * kStride, kStride)));
  // Each step reads a new line, for which this card's DRAM adds 140 ns.
  EXPECT_NEAR((cold - warm) / kSteps, 140, 10);
  EXPECT_NEAR((other_data - warm) / kSteps, 140, 10);
}

}  // namespace
}  // namespace gcnsim::test
