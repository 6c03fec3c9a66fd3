#include "frontend/opencl/api/entry.h"

namespace gcnsim::frontend::icd {

const cl_icd_dispatch& dispatch_table() {
  static const cl_icd_dispatch kTable = [] {
    cl_icd_dispatch table{};
    for (const auto add :
         {add_platform_calls, add_device_calls, add_context_calls, add_queue_calls, add_event_calls, add_buffer_calls,
          add_transfer_calls, add_program_calls, add_kernel_calls, add_launch_calls, add_unsupported_calls})
      add(table);
    return table;
  }();
  return kTable;
}

}  // namespace gcnsim::frontend::icd

// The ICD loader finds these functions by name, and all others through the dispatch table.

using gcnsim::frontend::icd::dispatch_table;

cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id* platforms, cl_uint* num_platforms) {
  return dispatch_table().clGetPlatformIDs(num_entries, platforms, num_platforms);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name, size_t param_value_size,
                         void* param_value, size_t* param_value_size_ret) {
  return dispatch_table().clGetPlatformInfo(platform, param_name, param_value_size, param_value, param_value_size_ret);
}

void* clGetExtensionFunctionAddress(const char* func_name) {
  return dispatch_table().clGetExtensionFunctionAddress(func_name);
}
