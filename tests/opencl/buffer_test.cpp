#include <algorithm>
#include <array>
#include <random>

#include "tests/opencl/platform_test.h"

namespace gcnsim::test {
namespace {

using testing::ElementsAre;
using OpenClBuffers = PlatformTest;

TEST_F(OpenClBuffers, WriteCopyAndFillMoveTheRightBytes) {
  cl_mem first = new_buffer(iota(8));
  cl_mem second = new_buffer(Ints(8));
  const Ints pair{-1, -2};
  ASSERT_CL(clEnqueueWriteBuffer(queue, first, CL_FALSE, 4, 8, pair.data(), 0, nullptr, nullptr));
  ASSERT_CL(clEnqueueFillBuffer(queue, second, pair.data(), 8, 8, 24, 0, nullptr, nullptr));
  ASSERT_CL(clEnqueueCopyBuffer(queue, first, second, 8, 4, 8, 0, nullptr, nullptr));
  ASSERT_CL(clEnqueueMigrateMemObjects(queue, 1, &second, CL_MIGRATE_MEM_OBJECT_HOST, 0, nullptr, nullptr));
  EXPECT_THAT(read(first), ElementsAre(0, -1, -2, 3, 4, 5, 6, 7));
  EXPECT_THAT(read(second), ElementsAre(0, -2, 3, -2, -1, -2, -1, -2));
}

TEST_F(OpenClBuffers, BadRequestsGiveTheSpecifiedCodes) {
  cl_mem buffer = new_buffer(iota(64));
  Ints host(64);
  EXPECT_EQ(refusal_of(clCreateBuffer, context, 0, 0, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(refusal_of(clCreateBuffer, context, 0, SIZE_MAX, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(refusal_of(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 4, nullptr), CL_INVALID_HOST_PTR);
  EXPECT_EQ(refusal_of(clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 4, 256, host.data(), 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, SIZE_MAX, 2, host.data(), 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueFillBuffer(queue, buffer, host.data(), 3, 0, 3, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueWriteBuffer(queue, new_buffer({1}, CL_MEM_HOST_READ_ONLY), CL_TRUE, 0, 4, host.data(), 0, nullptr,
                                 nullptr),
            CL_INVALID_OPERATION);
  EXPECT_EQ(clEnqueueCopyBuffer(queue, buffer, sub_buffer(buffer, {128, 128}), 125, 0, 4, 0, nullptr, nullptr),
            CL_MEM_COPY_OVERLAP);
  const cl_buffer_region misaligned{4, 4};
  EXPECT_EQ(refusal_of(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &misaligned),
            CL_MISALIGNED_SUB_BUFFER_OFFSET);
}

TEST_F(OpenClBuffers, TheDeviceRunsOutOfMemoryAndRecovers) {
  const auto quarter = query<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  for (int i = 0; i < 3; ++i) own(clCreateBuffer(context, 0, quarter, nullptr, nullptr), clReleaseMemObject);
  cl_mem last = clCreateBuffer(context, 0, quarter, nullptr, nullptr);
  EXPECT_EQ(refusal_of(clCreateBuffer, context, 0, 1, nullptr), CL_MEM_OBJECT_ALLOCATION_FAILURE);
  EXPECT_CL(clReleaseMemObject(last));
  EXPECT_THAT(read(new_buffer({5})), ElementsAre(5));
}

TEST_F(OpenClBuffers, ASubBufferIsAWindowThatInheritsFlags) {
  cl_mem parent = new_buffer(iota(96), CL_MEM_READ_WRITE | CL_MEM_HOST_READ_ONLY);
  cl_mem middle = sub_buffer(parent, {128, 128});
  launch(with_arguments(new_kernel("add"), middle, 100), {32});
  Ints expected = iota(96);
  for (int i = 32; i < 64; ++i) expected[i] += 100;
  EXPECT_EQ(read(parent), expected);
  EXPECT_EQ(read(middle), iota(32, 132));
  EXPECT_EQ(query<cl_mem>(clGetMemObjectInfo, middle, CL_MEM_ASSOCIATED_MEMOBJECT), parent);
  EXPECT_EQ(query<cl_mem_flags>(clGetMemObjectInfo, middle, CL_MEM_FLAGS),
            CL_MEM_READ_WRITE | CL_MEM_HOST_READ_ONLY | CL_MEM_COPY_HOST_PTR);
  const cl_buffer_region region{0, 4};
  EXPECT_EQ(refusal_of(clCreateSubBuffer, parent, CL_MEM_HOST_WRITE_ONLY, CL_BUFFER_CREATE_TYPE_REGION, &region),
            CL_INVALID_VALUE);
}

TEST_F(OpenClBuffers, AMappingIsReadAndWrittenInPlace) {
  cl_mem buffer = new_buffer(iota(4));
  auto* mapped = static_cast<cl_int*>(
      clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 4, 8, 0, nullptr, nullptr, nullptr));
  ASSERT_NE(mapped, nullptr);
  mapped[0] = 10 * mapped[1];
  EXPECT_EQ(query<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 1);
  EXPECT_EQ(clEnqueueUnmapMemObject(queue, buffer, mapped, 1, nullptr, nullptr), CL_INVALID_EVENT_WAIT_LIST);
  EXPECT_CL(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr));
  EXPECT_EQ(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_THAT(read(buffer), ElementsAre(0, 20, 2, 3));
}

TEST_F(OpenClBuffers, KernelsWorkOnHostMemoryOfAnyAlignment) {
  Ints host = iota(66);
  cl_mem buffer = own(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 256, &host[1], nullptr), clReleaseMemObject);
  launch(with_arguments(new_kernel("add"), buffer, 1), {64});
  EXPECT_EQ(clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 8, 4, 0, nullptr, nullptr, nullptr), &host[3]);
  Ints expected = iota(66, 1);
  expected.front() = 0;
  expected.back() = 65;
  EXPECT_EQ(host, expected);
}

TEST_F(OpenClBuffers, DestructorCallbacksRunLastFirstOnceNothingUsesTheBuffer) {
  std::string calls;
  cl_mem parent = clCreateBuffer(context, 0, 256, nullptr, nullptr);
  const cl_buffer_region region{128, 4};
  cl_mem part = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);
  ASSERT_CL(clSetMemObjectDestructorCallback(
      parent, [](cl_mem, void* text) { *static_cast<std::string*>(text) += "first"; }, &calls));
  ASSERT_CL(clSetMemObjectDestructorCallback(
      parent, [](cl_mem, void* text) { *static_cast<std::string*>(text) += "second "; }, &calls));
  cl_event gate = user_event();
  ASSERT_CL(clEnqueueFillBuffer(queue, part, "x", 1, 0, 4, 1, &gate, nullptr));
  ASSERT_CL(clReleaseMemObject(parent));
  ASSERT_CL(clReleaseMemObject(part));
  EXPECT_EQ(clReleaseMemObject(part), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(calls, "");
  ASSERT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(calls, "second first");
}

// A random box of ints, and the elements that the specification's formula says it covers.
struct RandomBox {
  using Triple = std::array<std::size_t, 3>;

  RandomBox(std::mt19937& random, const Triple& region, std::size_t row_ints) : row_pitch(4 * row_ints) {
    origin = {4 * (random() % 8), random() % 3, random() % 3};
    slice_pitch = row_pitch * (region[1] + random() % 2);
    for (std::size_t z = 0; z < region[2]; ++z)
      for (std::size_t y = 0; y < region[1]; ++y)
        for (std::size_t x = 0; x < region[0]; x += 4)
          elements.push_back(((origin[2] + z) * slice_pitch + (origin[1] + y) * row_pitch + origin[0] + x) / 4);
  }

  Triple origin;
  std::size_t row_pitch;
  std::size_t slice_pitch;
  Sizes elements;
};

TEST_F(OpenClBuffers, RectanglesAgreeWithTheSpecifiedFormula) {
  std::mt19937 random(1);
  int overlaps = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const RandomBox::Triple region{4 * (1 + random() % 4), 1 + random() % 3, 1 + random() % 3};
    const std::size_t row_ints = 4 + random() % 4;
    const RandomBox from(random, region, row_ints);
    const RandomBox to(random, region, row_ints);
    const Ints source = iota(256);
    Ints expected = source;
    for (std::size_t i = 0; i < from.elements.size(); ++i) expected[to.elements[i]] = source[from.elements[i]];

    Ints host = source;
    cl_mem buffer = new_buffer(source);
    ASSERT_CL(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, from.origin.data(), to.origin.data(), region.data(),
                                      from.row_pitch, from.slice_pitch, to.row_pitch, to.slice_pitch, host.data(), 0,
                                      nullptr, nullptr));
    ASSERT_EQ(host, expected);
    ASSERT_CL(clEnqueueWriteBufferRect(queue, buffer, CL_TRUE, to.origin.data(), from.origin.data(), region.data(),
                                       to.row_pitch, to.slice_pitch, from.row_pitch, from.slice_pitch, source.data(), 0,
                                       nullptr, nullptr));
    ASSERT_EQ(read(buffer), expected);

    buffer = new_buffer(source);
    const bool overlap = std::ranges::find_first_of(from.elements, to.elements) != from.elements.end();
    overlaps += overlap ? 1 : 0;
    ASSERT_EQ(
        clEnqueueCopyBufferRect(queue, buffer, buffer, from.origin.data(), to.origin.data(), region.data(),
                                from.row_pitch, from.slice_pitch, to.row_pitch, to.slice_pitch, 0, nullptr, nullptr),
        overlap ? CL_MEM_COPY_OVERLAP : CL_SUCCESS);
    ASSERT_EQ(read(buffer), overlap ? source : expected);
  }
  EXPECT_THAT(overlaps, testing::AllOf(testing::Gt(30), testing::Lt(270)));
}

}  // namespace
}  // namespace gcnsim::test
