#include "frontend/opencl/objects/device.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <string>

#include "frontend/opencl/program/program_compiler.h"

namespace gcnsim::frontend::icd {

Platform& Platform::get() {
  static Platform& platform = from(create());
  return platform;
}

Device& Device::get() {
  static Device& device = from(create());
  return device;
}

Device& Device::of_type(cl_device_type type) {
  constexpr cl_device_type kOurs = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_GPU;
  constexpr cl_device_type kKnown = kOurs | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  require(type == CL_DEVICE_TYPE_ALL || (type != 0 && (type & ~kKnown) == 0), CL_INVALID_DEVICE_TYPE);
  require((type & kOurs) != 0, CL_DEVICE_NOT_FOUND);
  return get();
}

void Device::require_list(cl_uint count, const cl_device_id* devices) {
  require((count == 0) == (devices == nullptr), CL_INVALID_VALUE);
  for (cl_device_id device : std::span(devices, count)) from(device);
}

const ProgramCompiler& Device::compiler() try {
  const SessionSettings& settings = session_.settings();
  if (!compiler_) compiler_ = std::make_shared<ProgramCompiler>(*hardware().target, settings.budget, settings.compiler);
  return *compiler_;
} catch (const InputError& error) {
  throw Error(CL_COMPILER_NOT_AVAILABLE, error.what());
}

// A quarter is what OpenCL guarantees, and programs that size their work by it finish sooner.
std::uint64_t Device::max_buffer_bytes() const {
  return std::min(memory_bytes() / 4, isa::AddressSpace::kMaxBufferBytes);
}

isa::Address Device::allocate(std::size_t bytes, std::byte* host) try {
  require(bytes <= memory_bytes() - allocated_bytes_, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  const std::string name = "buffer " + std::to_string(++buffers_made_);
  const isa::Address address = host != nullptr ? memory().adopt(name, {host, bytes}) : memory().allocate({name, bytes});
  allocated_bytes_ += bytes;
  return address;
} catch (const InputError& error) {
  throw Error(CL_MEM_OBJECT_ALLOCATION_FAILURE, error.what());
}

void Device::deallocate(isa::Address address, std::size_t bytes) {
  memory().release(address);
  allocated_bytes_ -= bytes;
}

void Device::spend(double seconds) { now_ns_ += std::llround(seconds * 1e9); }

double Device::host_link_seconds(std::size_t bytes) const {
  if (bytes == 0) return 0;
  return hardware().host_link_latency_us * 1e-6 + static_cast<double>(bytes) / (hardware().host_link_gb_per_s * 1e9);
}

double Device::dram_seconds(std::size_t bytes_read, std::size_t bytes_written) const {
  const double bytes_at_peak = static_cast<double>(bytes_read) / hardware().dram_efficiency +
                               static_cast<double>(bytes_written) / hardware().dram_write_efficiency;
  return hardware().launch_seconds(0) + bytes_at_peak / (hardware().dram_gb_per_s * 1e9);
}

}  // namespace gcnsim::frontend::icd
