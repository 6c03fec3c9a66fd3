#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "frontend/opencl/objects/object.h"
#include "frontend/runtime/runtime.h"

namespace gcnsim::frontend {
class ProgramCompiler;
}

namespace gcnsim::frontend::icd {

class Platform : public Object<Platform, cl_platform_id, CL_INVALID_PLATFORM> {
 public:
  static constexpr std::string_view kProfile = "FULL_PROFILE";
  static constexpr std::string_view kVersion = "OpenCL 1.2 gcnsim " GCNSIM_VERSION;

  static Platform& get();
};

// The process's one GPU, which all contexts share.
class Device : public Object<Device, cl_device_id, CL_INVALID_DEVICE>, public Runtime {
 public:
  static constexpr std::size_t kAlignmentBytes = sizeof(cl_long16);

  // Throws InputError if the session's settings are bad.
  static Device& get();
  // Both throw unless the type or list selects this device. An empty list selects it.
  static Device& of_type(cl_device_type type);
  static void require_list(cl_uint count, const cl_device_id* devices);

  const ProgramCompiler& compiler();
  std::uint64_t max_buffer_bytes() const;

 private:
  std::shared_ptr<const ProgramCompiler> compiler_;
};

}  // namespace gcnsim::frontend::icd
