// Functional mode against Oclgrind, which interprets the same kernels' LLVM IR, on the same data.
#include <fmt/core.h>

#include <CL/opencl.hpp>
#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "frontend/launch/bound_arguments.h"
#include "frontend/launch/bound_launch.h"
#include "frontend/support/files.h"
#include "tests/bench/meters.h"
#include "tests/bench/sections.h"
#include "tools/cli/progress.h"
#include "tools/text/text.h"

namespace gcnsim::tools {
namespace {

constexpr std::uint32_t kShrinkage = 32;

// Oclgrind would take many minutes over the whole grids.
frontend::ParsedLaunch shrunken_workload(const std::string& name) {
  frontend::ParsedLaunch spec = open_workload(name, kLargestDevice);
  const std::size_t axis = (*spec.launch.global)[1] > 1 ? 1 : 0;
  const std::uint32_t group = (*spec.launch.local)[axis];
  (*spec.launch.global)[axis] = std::max(1U, (*spec.launch.global)[axis] / group / kShrinkage) * group;
  // A one-dimensional kernel with an `n` strides over that many elements, whatever its grid.
  const auto length = std::ranges::find(spec.launch.args, "n", &frontend::Assignment::name);
  if (axis == 0 && length != spec.launch.args.end())
    length->value = std::to_string(std::stoul(length->value) / kShrinkage);
  spec.run.mode = sim::Mode::kFunctional;
  return spec;
}

std::string_view value_of(const frontend::ParsedLaunch& spec, const frontend::KernelParameter& parameter) {
  return std::ranges::find(spec.launch.args, parameter.name, &frontend::Assignment::name)->value;
}

std::size_t buffer_bytes(const frontend::ParsedLaunch& spec, const frontend::KernelParameter& parameter) {
  return frontend::parse_buffer(value_of(spec, parameter), {}, 0).bytes.value();
}

// Both count the launch alone, with the buffers already filled.
double gcnsim_seconds(const frontend::ParsedLaunch& spec, const frontend::Build& build, const sim::Device& device) {
  sim::Gpu gpu(device);
  frontend::BoundLaunch launch(gpu, spec, build);
  for (const frontend::KernelParameter& parameter : build.kernel.parameters) {
    if (parameter.kind == frontend::KernelParameter::Kind::kBuffer)
      launch.bytes(parameter.name, buffer_bytes(spec, parameter));
  }
  return cpu_seconds_of([&] { launch.run(); });
}

double oclgrind_seconds(const cl::Context& context, const frontend::ParsedLaunch& spec,
                        const frontend::Kernel& description) {
  std::string options = "-w";
  for (const std::string& define : spec.compile.defines) options += " -D" + define;
  cl::Program program(context, frontend::read_text_file(spec.compile.file));
  program.build(options.c_str());
  cl::Kernel kernel(program, description.name.c_str());

  isa::AddressSpace memory;
  const frontend::BoundArguments arguments(memory, description, {}, spec.launch.args, {});
  std::vector<cl::Buffer> buffers;
  cl_uint position = 0;
  for (const frontend::KernelParameter& parameter : description.parameters) {
    if (parameter.kind == frontend::KernelParameter::Kind::kBuffer) {
      const std::span<std::byte> contents = arguments.bytes(parameter.name, buffer_bytes(spec, parameter));
      kernel.setArg(position++, buffers.emplace_back(context, CL_MEM_COPY_HOST_PTR, contents.size(), contents.data()));
    } else if (parameter.kind == frontend::KernelParameter::Kind::kLocal) {
      kernel.setArg(position++, cl::Local(frontend::parse_local(value_of(spec, parameter))));
    } else {
      kernel.setArg(position, parameter.bytes, arguments.arguments()[position].bytes.data());
      ++position;
    }
  }
  const auto range = [](const sim::Dim3& size) { return cl::NDRange(size[0], size[1], size[2]); };
  const cl::CommandQueue queue(context);
  return cpu_seconds_of([&] {
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, range(*spec.launch.global), range(*spec.launch.local));
    queue.finish();
  });
}

}  // namespace

std::string bench_oclgrind(WorkloadNames names) {
  setenv("OCL_ICD_VENDORS", GCNSIM_OCLGRIND, 1);
  setenv("OCLGRIND_NUM_THREADS", "1", 1);
  const cl::Context context(CL_DEVICE_TYPE_ALL);

  Table table({{"workload"}, {"Oclgrind", Table::kRight}, {"gcnsim", Table::kRight}, {"times as fast", Table::kRight}});
  Progress progress;
  const auto count = static_cast<double>(names.size());
  double mean = 1;
  double done = 0;
  for (const std::string& name : names) {
    progress.report("Running Oclgrind", done++ / count);
    const frontend::ParsedLaunch spec = shrunken_workload(name);
    const sim::Device device = frontend::launch_device(spec);
    const frontend::Build build = frontend::launch_build(spec, *device.target);
    const double theirs = oclgrind_seconds(context, spec, build.kernel);
    const double ours = gcnsim_seconds(spec, build, device);
    mean *= std::pow(theirs / ours, 1 / count);
    table.add({name, duration(theirs), duration(ours), fmt::format("{:.0f}", theirs / ours)});
  }
  table.add({"geometric mean", "", "", fmt::format("{:.0f}", mean)});
  return fmt::format("CPU time for 1/{} of each grid, in functional mode and in Oclgrind, one thread each.\n\n{}",
                     kShrinkage, table.text());
}

}  // namespace gcnsim::tools
