#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "frontend/opencl/objects/object.h"
#include "frontend/opencl/session/session.h"
#include "sim/gpu.h"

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

// The process's one GPU, which all contexts share. Its memory, L2 and clock last until the process ends.
class Device : public Object<Device, cl_device_id, CL_INVALID_DEVICE> {
 public:
  static constexpr std::size_t kAlignmentBytes = sizeof(cl_long16);

  // Throws InputError if the session's settings are bad.
  static Device& get();
  // Both throw unless they mean this device. An empty list does.
  static Device& of_type(cl_device_type type);
  static void require_list(cl_uint count, const cl_device_id* devices);

  Session& session() { return session_; }
  sim::Gpu& gpu() { return gpu_; }
  isa::AddressSpace& memory() { return gpu_.memory(); }
  const sim::Device& hardware() const { return gpu_.device(); }
  const ProgramCompiler& compiler();

  std::uint64_t memory_bytes() const { return static_cast<std::uint64_t>(hardware().dram_mib) << 20; }
  std::uint64_t max_buffer_bytes() const;
  std::size_t max_group_items() const { return static_cast<std::size_t>(hardware().cu_group_waves) * isa::kLanes; }

  // A buffer over `host`, or a new one if that is null.
  isa::Address allocate(std::size_t bytes, std::byte* host);
  void deallocate(isa::Address address, std::size_t bytes);

  // Simulated time. Commands take their turns on the device, and the host takes no time at all.
  cl_ulong now_ns() const { return now_ns_; }
  void spend(double seconds);
  double host_link_seconds(std::size_t bytes) const;
  // For the kernel with which a driver copies or fills.
  double dram_seconds(std::size_t bytes_read, std::size_t bytes_written) const;

 private:
  Session session_;
  sim::Gpu gpu_{session_.settings().device.device};
  std::shared_ptr<const ProgramCompiler> compiler_;
  std::uint64_t allocated_bytes_ = 0;
  std::uint64_t buffers_made_ = 0;
  cl_ulong now_ns_ = 1;  // programs take zero for no time stamp
};

}  // namespace gcnsim::frontend::icd
