#include <tuple>
#include <type_traits>

#include "frontend/opencl/api/entry.h"

namespace gcnsim::frontend::icd {

namespace {

template <cl_int kCode, typename Result, typename... Parameters>
Result refusal(Parameters... arguments) {
  if constexpr (std::is_same_v<Result, cl_int>) {
    return kCode;
  } else {
    [[maybe_unused]] const auto last = std::get<sizeof...(Parameters) - 1>(std::tuple(arguments...));
    if constexpr (std::is_same_v<decltype(last), cl_int* const>) {
      if (last != nullptr) *last = kCode;
    }
    return Result();
  }
}

// Makes entry points fail with a code. The loader would call an empty slot, and crash.
template <cl_int kCode, typename... Slots>
void refuse(Slots&... slots) {
  ((slots = refusal<kCode>), ...);
}

void get_image_formats(Context& /*context*/, cl_mem_flags /*flags*/, cl_mem_object_type type, cl_uint room,
                       cl_image_format* formats, cl_uint* count) {
  require(type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_INVALID_VALUE);
  require(room > 0 || formats == nullptr, CL_INVALID_VALUE);
  if (count != nullptr) *count = 0;
}

void refuse_images(cl_icd_dispatch& table) {
  table.clGetSupportedImageFormats = entry<get_image_formats>;
  refuse<CL_INVALID_OPERATION>(table.clCreateImage, table.clCreateImage2D, table.clCreateImage3D, table.clCreateSampler,
                               table.clEnqueueReadImage, table.clEnqueueWriteImage, table.clEnqueueCopyImage,
                               table.clEnqueueFillImage, table.clEnqueueCopyImageToBuffer,
                               table.clEnqueueCopyBufferToImage, table.clEnqueueMapImage);
  refuse<CL_INVALID_MEM_OBJECT>(table.clGetImageInfo);
  refuse<CL_INVALID_SAMPLER>(table.clRetainSampler, table.clReleaseSampler, table.clGetSamplerInfo);
}

void refuse_graphics_sharing(cl_icd_dispatch& table) {
  refuse<CL_INVALID_CONTEXT>(table.clCreateFromGLBuffer, table.clCreateFromGLTexture, table.clCreateFromGLTexture2D,
                             table.clCreateFromGLTexture3D, table.clCreateFromGLRenderbuffer,
                             table.clEnqueueAcquireGLObjects, table.clEnqueueReleaseGLObjects,
                             table.clCreateEventFromGLsyncKHR);
  refuse<CL_INVALID_GL_OBJECT>(table.clGetGLObjectInfo, table.clGetGLTextureInfo);
  refuse<CL_INVALID_OPERATION>(table.clGetGLContextInfoKHR, table.clCreateFromEGLImageKHR,
                               table.clEnqueueAcquireEGLObjectsKHR, table.clEnqueueReleaseEGLObjectsKHR,
                               table.clCreateEventFromEGLSyncKHR);
}

void refuse_later_versions(cl_icd_dispatch& table) {
  refuse<CL_INVALID_OPERATION>(
      table.clCreatePipe, table.clGetPipeInfo, table.clSVMAlloc, table.clSVMFree, table.clEnqueueSVMFree,
      table.clEnqueueSVMMemcpy, table.clEnqueueSVMMemFill, table.clEnqueueSVMMap, table.clEnqueueSVMUnmap,
      table.clEnqueueSVMMigrateMem, table.clCreateSamplerWithProperties, table.clSetKernelArgSVMPointer,
      table.clSetKernelExecInfo, table.clGetKernelSubGroupInfo, table.clGetKernelSubGroupInfoKHR, table.clCloneKernel,
      table.clCreateProgramWithIL, table.clGetDeviceAndHostTimer, table.clGetHostTimer,
      table.clSetDefaultDeviceCommandQueue, table.clSetProgramReleaseCallback, table.clSetProgramSpecializationConstant,
      table.clCreateBufferWithProperties, table.clCreateImageWithProperties, table.clSetContextDestructorCallback);
}

}  // namespace

void add_unsupported_calls(cl_icd_dispatch& table) {
  // What OpenCL 1.2 leaves optional, and the device reports that it lacks.
  refuse<CL_INVALID_OPERATION>(table.clEnqueueNativeKernel);
  refuse<CL_INVALID_VALUE>(table.clCreateSubDevices, table.clCreateSubDevicesEXT,
                           table.clCreateProgramWithBuiltInKernels);
  refuse_images(table);
  refuse_graphics_sharing(table);
  refuse_later_versions(table);
}

}  // namespace gcnsim::frontend::icd
