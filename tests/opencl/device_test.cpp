#include <dlfcn.h>

#include <array>
#include <cstdlib>
#include <iostream>

#include "tests/opencl/platform_test.h"

namespace gcnsim::test {
namespace {

using testing::HasSubstr;
using OpenClDevice = PlatformTest;

TEST_F(OpenClDevice, HasTheLimitsOfItsDeviceFileAndSettings) {
  EXPECT_THAT(query_text(clGetDeviceInfo, device, CL_DEVICE_NAME), HasSubstr("gfx803"));
  EXPECT_THAT(query_text(clGetDeviceInfo, device, CL_DEVICE_VERSION), testing::StartsWith("OpenCL 1.2 "));
  EXPECT_EQ(query<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE), CL_DEVICE_TYPE_GPU);
  EXPECT_EQ(query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS), 8);
  EXPECT_EQ(query<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_SIZE), cl_ulong{8} << 30);
  EXPECT_EQ(query<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE), 2 << 20);
  EXPECT_EQ(query<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE), 64 << 10);
  for (const char* extension : {"cl_khr_fp16", "cl_khr_fp64", "cl_khr_byte_addressable_store",
                                "cl_khr_local_int32_extended_atomics", "cl_khr_int64_extended_atomics"})
    EXPECT_THAT(query_text(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS), HasSubstr(extension));
}

TEST(OpenClOldDevice, HasNoHalfPrecision) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // a new process, for another device
  const auto describe = [] {
    cl_device_id device = open_device("hd7970");
    const bool has_half = query_text(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS).find("fp16") != std::string::npos;
    std::cerr << query_text(clGetDeviceInfo, device, CL_DEVICE_NAME) << " half " << has_half << " lds "
              << query<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE);
    std::exit(0);
  };
  EXPECT_EXIT(describe(), testing::ExitedWithCode(0), "gfx600.* half 0 lds 32768");
}

TEST_F(OpenClDevice, AnswersEveryQueryOfItsVersionAndNoOther) {
  for (cl_device_info name = CL_DEVICE_TYPE; name <= CL_DEVICE_PRINTF_BUFFER_SIZE; ++name) {
    std::size_t size = 0;
    EXPECT_CL(clGetDeviceInfo(device, name, 0, nullptr, &size)) << std::hex << name;
    std::string room(size, '\0');
    EXPECT_EQ(clGetDeviceInfo(device, name, size - 1, room.data(), nullptr), CL_INVALID_VALUE) << std::hex << name;
  }
  EXPECT_EQ(clGetDeviceInfo(device, CL_DEVICE_PRINTF_BUFFER_SIZE + 1, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_F(OpenClDevice, IsFoundOnlyAsAGpu) {
  const auto platform = query<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  cl_uint count = 9;
  EXPECT_EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 0, nullptr, &count), CL_DEVICE_NOT_FOUND);
  EXPECT_EQ(count, 0);
  EXPECT_EQ(clGetDeviceIDs(platform, 1 << 20, 0, nullptr, &count), CL_INVALID_DEVICE_TYPE);

  const std::array<cl_context_properties, 3> properties{CL_CONTEXT_PLATFORM,
                                                        reinterpret_cast<cl_context_properties>(platform), 0};
  cl_context other =
      own(clCreateContextFromType(properties.data(), CL_DEVICE_TYPE_ALL, nullptr, nullptr, nullptr), clReleaseContext);
  EXPECT_EQ(query<cl_device_id>(clGetContextInfo, other, CL_CONTEXT_DEVICES), device);
  EXPECT_EQ((query<std::array<cl_context_properties, 3>>(clGetContextInfo, other, CL_CONTEXT_PROPERTIES)), properties);
}

TEST_F(OpenClDevice, RefusesImagesAndSamplers) {
  const cl_image_format format{CL_RGBA, CL_FLOAT};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 4, 4};
  EXPECT_EQ(query<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_IMAGE_SUPPORT), CL_FALSE);
  EXPECT_EQ(refusal_of(clCreateImage, context, 0, &format, &shape, nullptr), CL_INVALID_OPERATION);
  EXPECT_EQ(refusal_of(clCreateImage2D, context, 0, &format, 4, 4, 0, nullptr), CL_INVALID_OPERATION);
  EXPECT_EQ(refusal_of(clCreateSampler, context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST), CL_INVALID_OPERATION);
  cl_uint count = 9;
  EXPECT_CL(clGetSupportedImageFormats(context, 0, CL_MEM_OBJECT_IMAGE2D, 0, nullptr, &count));
  EXPECT_EQ(count, 0);
}

TEST_F(OpenClDevice, RefusesHandlesOfTheWrongKindOrContext) {
  cl_mem buffer = new_buffer({1});
  EXPECT_EQ(clRetainContext(reinterpret_cast<cl_context>(queue)), CL_INVALID_CONTEXT);
  EXPECT_EQ(clFinish(reinterpret_cast<cl_command_queue>(buffer)), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(clReleaseMemObject(reinterpret_cast<cl_mem>(context)), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clReleaseEvent(reinterpret_cast<cl_event>(buffer)), CL_INVALID_EVENT);
  EXPECT_EQ(clReleaseProgram(reinterpret_cast<cl_program>(buffer)), CL_INVALID_PROGRAM);
  EXPECT_EQ(try_launch(nullptr, {1}), CL_INVALID_KERNEL);
  EXPECT_EQ(refusal_of(clCreateCommandQueue, context, nullptr, 0), CL_INVALID_DEVICE);

  cl_context other = own(clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr), clReleaseContext);
  cl_mem foreign = own(clCreateBuffer(other, 0, 4, nullptr, nullptr), clReleaseMemObject);
  cl_event foreign_event = own(clCreateUserEvent(other, nullptr), clReleaseEvent);
  EXPECT_EQ(clEnqueueCopyBuffer(queue, buffer, foreign, 0, 0, 4, 0, nullptr, nullptr), CL_INVALID_CONTEXT);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, 1, &foreign_event, nullptr), CL_INVALID_CONTEXT);
}

TEST_F(OpenClDevice, KeepsItsOwnSymbolsFromTheProgram) {
  void* driver = dlopen(GCNSIM_OPENCL_DRIVER, RTLD_NOW | RTLD_NOLOAD);
  ASSERT_NE(driver, nullptr);
  EXPECT_NE(dlsym(driver, "clIcdGetPlatformIDsKHR"), nullptr);
  EXPECT_EQ(dlsym(driver, "_ZN6gcnsim3sim3GpuD1Ev"), nullptr);  // sim::Gpu's destructor
  dlclose(driver);
}

}  // namespace
}  // namespace gcnsim::test
