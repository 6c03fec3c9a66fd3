#include "tests/differential/pocl.h"

#include <CL/opencl.hpp>

#include <stdexcept>
#include <vector>

namespace gcnsim::test {
namespace {

cl::Device pocl_device() {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms) {
    if (platform.getInfo<CL_PLATFORM_NAME>() != "Portable Computing Language") continue;
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_CPU, &devices);
    return devices.at(0);
  }
  throw std::runtime_error("PoCL is not installed; run tools/dev deps");
}

}  // namespace

struct PoclProgram::Handles {
  cl::Device device = pocl_device();
  cl::Context context{device};
  cl::CommandQueue queue{context, device};
  cl::Program program;
};

PoclProgram::PoclProgram(const std::string& source, const std::string& options)
    : handles_(std::make_unique<Handles>()) {
  handles_->program = cl::Program(handles_->context, source);
  try {
    handles_->program.build(options.c_str());
  } catch (const cl::BuildError& error) {
    throw std::runtime_error(error.getBuildLog().front().second);
  }
}

PoclProgram::~PoclProgram() = default;

void PoclProgram::run(const std::string& kernel, std::size_t global, std::size_t local,
                      std::span<const std::span<std::byte>> buffers) {
  cl::Kernel function(handles_->program, kernel.c_str());
  std::vector<cl::Buffer> copies;
  for (const std::span<std::byte> buffer : buffers) {
    copies.emplace_back(handles_->context, CL_MEM_COPY_HOST_PTR, buffer.size(), buffer.data());
    function.setArg(static_cast<cl_uint>(copies.size() - 1), copies.back());
  }
  handles_->queue.enqueueNDRangeKernel(function, cl::NullRange, global, local);
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    handles_->queue.enqueueReadBuffer(copies[i], CL_TRUE, 0, buffers[i].size(), buffers[i].data());
  }
}

}  // namespace gcnsim::test
