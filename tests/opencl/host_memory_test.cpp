#include <malloc.h>
#include <sys/resource.h>

#include <cstdint>
#include <iostream>

#include "tests/opencl/platform_test.h"

namespace gcnsim::test {
namespace {

using OpenClHostMemory = PlatformTest;

std::int64_t heap_bytes_in_use() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
}

TEST_F(OpenClHostMemory, DoesNotGrowOverTenThousandLaunches) {
  cl_program program = query<cl_program>(clGetKernelInfo, new_kernel("add"), CL_KERNEL_PROGRAM);
  const auto launch_afresh = [&](int launches) {
    for (cl_int round = 0; round < launches; ++round) {
      cl_mem value = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof round, &round, nullptr);
      cl_kernel kernel = with_arguments(clCreateKernel(program, "add", nullptr), value, 1);
      cl_event event = nullptr;
      ASSERT_CL(try_launch(kernel, {1}, {}, {}, &event));
      ASSERT_EQ(read(value).front(), round + 1);
      ASSERT_CL(clReleaseEvent(event) | clReleaseKernel(kernel) | clReleaseMemObject(value));
    }
  };
  // Until the device's table of 16,384 buffer addresses has reached its full size.
  launch_afresh(4200);
  const std::int64_t before = heap_bytes_in_use();
  launch_afresh(10'000);
  const std::int64_t growth = heap_bytes_in_use() - before;
  std::cout << "The heap grew by " << growth << " bytes\n";
  EXPECT_LT(growth, 10'000) << "a byte for each launch";
}

TEST_F(OpenClHostMemory, ABufferLargerThanTheDataLimitCostsOnlyWhatIsTouched) {
  cl_kernel kernel = new_kernel("add");
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_DATA, &usual), 0);
  const rlimit tight{std::min<rlim_t>(usual.rlim_cur, 1 << 30), usual.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_DATA, &tight), 0);

  constexpr std::size_t kBytes = std::size_t{2} << 30;
  cl_mem huge = own(clCreateBuffer(context, 0, kBytes, nullptr, nullptr), clReleaseMemObject);
  launch(with_arguments(kernel, huge, 9), {64}, {}, {kBytes / sizeof(cl_int) - 64});
  EXPECT_EQ(read(sub_buffer(huge, {kBytes - 256, 256})), Ints(64, 9));
  EXPECT_EQ(setrlimit(RLIMIT_DATA, &usual), 0);
}

}  // namespace
}  // namespace gcnsim::test
