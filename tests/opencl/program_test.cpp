#include <array>

#include "tests/opencl/platform_test.h"

namespace gcnsim::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class OpenClPrograms : public PlatformTest {
 protected:
  cl_int build(cl_program program, const char* options = nullptr) {
    return clBuildProgram(program, 1, &device, options, nullptr, nullptr);
  }
  cl_program compiled(const char* source) {
    cl_program header = new_program("#define FACTOR 6\n");
    cl_program program = new_program(source);
    const char* name = "factor.h";
    EXPECT_CL(clCompileProgram(program, 0, nullptr, nullptr, 1, &header, &name, nullptr, nullptr));
    return program;
  }
  cl_program linked(const std::vector<cl_program>& inputs, const char* options, cl_int expected) {
    cl_int error = 1;
    cl_program program =
        clLinkProgram(context, 0, nullptr, options, inputs.size(), inputs.data(), nullptr, nullptr, &error);
    EXPECT_EQ(error, expected);
    return own(program, clReleaseProgram);
  }
  cl_int result_of(cl_program program) {
    cl_mem out = new_buffer({0});
    cl_kernel kernel = with_arguments(own(clCreateKernel(program, "answer", nullptr), clReleaseKernel), out);
    EXPECT_CL(clEnqueueTask(queue, kernel, 0, nullptr, nullptr));
    return read(out).front();
  }
  std::string log_of(cl_program program) {
    return query_text(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
  }

  static constexpr const char* kNeedsValue = "kernel void answer(global int* out) { *out = VALUE; }";
};

TEST_F(OpenClPrograms, AFailedBuildHasALogAndCanBeRepeated) {
  cl_program program = new_program(kNeedsValue);
  EXPECT_EQ(refusal_of(clCreateKernel, program, "answer"), CL_INVALID_PROGRAM_EXECUTABLE);
  EXPECT_EQ(build(program, "-no-such-option"), CL_INVALID_BUILD_OPTIONS);
  int callbacks = 0;
  const auto count = [](cl_program, void* calls) { ++*static_cast<int*>(calls); };
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, nullptr, count, &callbacks), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_EQ(callbacks, 1);
  EXPECT_EQ(query<cl_build_status>(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_STATUS), CL_BUILD_ERROR);
  EXPECT_THAT(log_of(program), HasSubstr("undeclared identifier 'VALUE'"));

  ASSERT_CL(build(program, "-DVALUE=5"));
  EXPECT_EQ(query_text(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "answer");
  EXPECT_EQ(refusal_of(clCreateKernel, program, "question"), CL_INVALID_KERNEL_NAME);
  EXPECT_EQ(result_of(program), 5);
  EXPECT_EQ(build(program, "-DVALUE=6"), CL_INVALID_OPERATION) << "it has a kernel now";
}

TEST_F(OpenClPrograms, ABinaryKeepsItsOptionsAndADamagedOneIsRefused) {
  cl_program original = new_program(kNeedsValue);
  ASSERT_CL(build(original, "-DVALUE=5"));
  std::size_t size = query<std::size_t>(clGetProgramInfo, original, CL_PROGRAM_BINARY_SIZES);
  std::vector<unsigned char> binary(size);
  const unsigned char* place = binary.data();
  ASSERT_CL(clGetProgramInfo(original, CL_PROGRAM_BINARIES, sizeof place, static_cast<void*>(&place), nullptr));

  for (const bool builds : {true, false}) {
    cl_program copy =
        own(clCreateProgramWithBinary(context, 1, &device, &size, &place, nullptr, nullptr), clReleaseProgram);
    EXPECT_CL(builds ? build(copy) : CL_SUCCESS);
    EXPECT_EQ(result_of(copy), 5);
  }

  size /= 2;
  cl_int status = CL_SUCCESS;
  EXPECT_EQ(refusal_of(clCreateProgramWithBinary, context, 1, &device, &size, &place, &status), CL_INVALID_BINARY);
  EXPECT_EQ(status, CL_INVALID_BINARY);
}

TEST_F(OpenClPrograms, ObjectsAndLibrariesLink) {
  cl_program callee = compiled("#include \"factor.h\"\nint scale(int x) { return FACTOR * x; }");
  cl_program caller = compiled("int scale(int);\nkernel void answer(global int* out) { *out = scale(7); }");
  cl_program library = linked({callee}, "-create-library", CL_SUCCESS);
  EXPECT_EQ(query<cl_program_binary_type>(clGetProgramBuildInfo, library, device, CL_PROGRAM_BINARY_TYPE),
            CL_PROGRAM_BINARY_TYPE_LIBRARY);
  EXPECT_EQ(result_of(linked({caller, library}, nullptr, CL_SUCCESS)), 42);
  EXPECT_THAT(log_of(linked({caller}, nullptr, CL_LINK_PROGRAM_FAILURE)), HasSubstr("scale"));
}

TEST_F(OpenClPrograms, OptionsMustAskForArgumentInfo) {
  for (const auto& [options, code] : {std::pair{"-DVALUE=5", CL_KERNEL_ARG_INFO_NOT_AVAILABLE},
                                      std::pair{"-DVALUE=5 -cl-kernel-arg-info", CL_SUCCESS}}) {
    cl_program program = new_program(kNeedsValue);
    ASSERT_CL(build(program, options));
    cl_kernel kernel = own(clCreateKernel(program, "answer", nullptr), clReleaseKernel);
    EXPECT_EQ(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr), code);
  }
}

TEST_F(OpenClPrograms, KernelsDescribeTheirArgumentsAndGroups) {
  cl_kernel gather = new_kernel("gather");
  EXPECT_EQ(query<cl_uint>(clGetKernelInfo, gather, CL_KERNEL_NUM_ARGS), 6);
  EXPECT_EQ(query_text(clGetKernelArgInfo, gather, 5, CL_KERNEL_ARG_NAME), "maybe");
  EXPECT_EQ(query_text(clGetKernelArgInfo, gather, 5, CL_KERNEL_ARG_TYPE_NAME), "int*");
  EXPECT_EQ(query<cl_bitfield>(clGetKernelArgInfo, gather, 5, CL_KERNEL_ARG_TYPE_QUALIFIER),
            CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
  EXPECT_EQ(query<cl_uint>(clGetKernelArgInfo, gather, 4, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
            CL_KERNEL_ARG_ADDRESS_CONSTANT);
  EXPECT_THAT((query<std::array<std::size_t, 3>>(clGetKernelWorkGroupInfo, new_kernel("fixed"), device,
                                                 CL_KERNEL_COMPILE_WORK_GROUP_SIZE)),
              ElementsAre(8, 2, 1));
}

}  // namespace
}  // namespace gcnsim::test
