// The OpenCL program whose launches are in capture/. It saves each launch's output as it read it back.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <assert.h>
#include <stdio.h>

#define CHECK(call) assert((call) == CL_SUCCESS)
#define ARGUMENT(position, value) CHECK(clSetKernelArg(kernel, position, sizeof value, &value))

static const char* blend =
    "typedef struct { char tag; long wide; short pair[2]; float scale; } Settings;\n"
    "constant char text[] = TEXT;\n"
    "kernel void blend(global int* out, global const int* whole, global const int* part, Settings settings,\n"
    "                  float2 weights, global const uchar* own, global int* nothing, local int* shared) {\n"
    "  size_t x = get_global_id(0), y = get_global_id(1), place = get_local_id(1) * 8 + get_local_id(0);\n"
    "  shared[place] = whole[x] + part[y] * own[x + y];\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  out[(y - 1) * 16 + x - 2] = shared[15 - place] * (SUM) + text[x % sizeof text] + LETTER + (nothing == 0) +\n"
    "      settings.tag + (settings.wide >> 33) + settings.pair[1] + (int)(settings.scale * weights.y);\n"
    "}\n";
static const char* halves[] = {
    "int cube(int x);\nkernel void linked(global int* out) { out[get_global_id(0)] = cube(get_global_id(0)); }\n",
    "int cube(int x) { return x * x * x; }\n"};

static void save(cl_command_queue queue, cl_mem buffer, const char* path) {
  cl_int values[64];
  CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
  FILE* file = fopen(path, "w");
  for (int i = 0; i < 64; ++i) fprintf(file, "%d%c", values[i], i % 16 == 15 ? '\n' : ' ');
  fclose(file);
}

int main(void) {
  cl_platform_id platform;
  cl_device_id device;
  CHECK(clGetPlatformIDs(1, &platform, NULL));
  CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);

  cl_program program = clCreateProgramWithSource(context, 1, &blend, NULL, NULL);
  const char* options = "-D 'SUM=1 + 2' -DLETTER=\\'a\\' -DTEXT=\"\\\"it\\'s a \\\\\\\\\\\"\" -cl-mad-enable";
  CHECK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
  cl_int numbers[64], zeros[64] = {0};
  cl_uchar bytes[32];
  for (int i = 0; i < 64; ++i) numbers[i] = i * i - 99, bytes[i / 2] = 255 - 3 * i;
  const cl_buffer_region region = {128, 64};
  cl_mem out = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, NULL);
  cl_mem whole = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, NULL);
  cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
  cl_mem own = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof bytes, bytes, NULL), nothing = NULL;
  static const struct {
    cl_char tag;
    cl_long wide;
    cl_short pair[2];
    cl_float scale;
  } settings = {-7, 5LL << 40, {11, -1300}, 0.1f};
  const cl_float2 weights = {{-0.0f, 12345.5f}};
  cl_kernel kernel = clCreateKernel(program, "blend", NULL);
  ARGUMENT(0, out), ARGUMENT(1, whole), ARGUMENT(2, part), ARGUMENT(3, settings), ARGUMENT(4, weights);
  ARGUMENT(5, own), ARGUMENT(6, nothing);
  CHECK(clSetKernelArg(kernel, 7, 64, NULL));
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 2, (size_t[]){2, 1}, (size_t[]){16, 4}, (size_t[]){8, 2}, 0, NULL, NULL));
  save(queue, out, "expected/blend.txt");

  cl_program parts[2];
  for (int i = 0; i < 2; ++i) {
    parts[i] = clCreateProgramWithSource(context, 1, &halves[i], NULL, NULL);
    CHECK(clCompileProgram(parts[i], 0, NULL, "", 0, NULL, NULL, NULL, NULL));
  }
  kernel = clCreateKernel(clLinkProgram(context, 0, NULL, "", 2, parts, NULL, NULL, NULL), "linked", NULL);
  ARGUMENT(0, out);
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){48}, NULL, 0, NULL, NULL));
  save(queue, out, "expected/linked.txt");
}
