// An ordinary OpenCL program, to try `gcnsim exec` on. It computes y = alpha x + y.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { kCount = 65536 };

static const char* source =
    "kernel void saxpy(float alpha, global const float* x, global float* y) {\n"
    "  size_t i = get_global_id(0);\n"
    "  y[i] += alpha * x[i];\n"
    "}\n";

// A call that could not make an object returns null, which fails the next call that is checked.
static void check(cl_int status, const char* action) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "cannot %s: OpenCL error %d\n", action, status);
  exit(EXIT_FAILURE);
}

int main(void) {
  static float x[kCount], y[kCount];
  for (int i = 0; i < kCount; ++i) x[i] = y[i] = (float)i;

  cl_platform_id platform;
  cl_device_id device;
  check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "find a device");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  check(clBuildProgram(program, 1, &device, "", NULL, NULL), "build the program");

  const float alpha = 2;
  cl_mem x_buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof x, x, NULL);
  cl_mem y_buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof y, y, NULL);
  cl_kernel kernel = clCreateKernel(program, "saxpy", NULL);
  check(clSetKernelArg(kernel, 0, sizeof alpha, &alpha), "set alpha");
  check(clSetKernelArg(kernel, 1, sizeof x_buffer, &x_buffer), "set x");
  check(clSetKernelArg(kernel, 2, sizeof y_buffer, &y_buffer), "set y");

  const size_t global = kCount;
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL), "launch");
  check(clEnqueueReadBuffer(queue, y_buffer, CL_TRUE, 0, sizeof y, y, 0, NULL, NULL), "read y");
  printf("y[1000] = %g\n", y[1000]);
  return EXIT_SUCCESS;
}
