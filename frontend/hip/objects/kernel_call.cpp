#include <fmt/core.h>

#include <algorithm>

#include "frontend/hip/objects/device.h"
#include "frontend/hip/objects/operation.h"
#include "frontend/options/parsed_launch.h"
#include "frontend/runtime/group_size.h"

namespace gcnsim::frontend::hip {

namespace {

// HIP's `extra` list holds keys and values in turn, and gives all the arguments as one block.
std::string_view packed_arguments(void** extra) {
  const char* start = nullptr;
  const std::size_t* bytes = nullptr;
  for (; *extra != HIP_LAUNCH_PARAM_END; extra += 2) {
    if (*extra == HIP_LAUNCH_PARAM_BUFFER_POINTER) {
      start = static_cast<const char*>(extra[1]);
    } else {
      require(*extra == HIP_LAUNCH_PARAM_BUFFER_SIZE, hipErrorInvalidValue);
      bytes = static_cast<const std::size_t*>(extra[1]);
    }
  }
  return {start, start != nullptr ? given(bytes) : 0};
}

std::vector<KernelArgument> copy_arguments(const Kernel& kernel, void** addresses, void** extra) {
  require(addresses == nullptr || extra == nullptr, hipErrorInvalidValue);
  const std::string_view packed = extra != nullptr ? packed_arguments(extra) : "";
  std::vector<KernelArgument> arguments;
  for (const KernelParameter& parameter : kernel.parameters) {
    if (parameter.kind > KernelParameter::Kind::kBuffer)
      refuse_unsupported("an image or a pointer to LDS as an argument");
    if (addresses != nullptr) {
      arguments.push_back({{&given(static_cast<const char*>(addresses[arguments.size()])), parameter.bytes}});
    } else {
      require(parameter.offset + parameter.bytes <= packed.size(), hipErrorInvalidValue);
      arguments.push_back({std::string(packed.substr(parameter.offset, parameter.bytes))});
    }
  }
  return arguments;
}

void require_launchable_group(const Kernel& kernel, const Grid& grid) {
  const double items = 1.0 * grid.local[0] * grid.local[1] * grid.local[2];
  require(items >= 1 && items <= static_cast<double>(Device::get().max_group_items()), hipErrorInvalidConfiguration);
  require(std::ranges::min(grid.global) != 0 && !is_too_large(grid.global), hipErrorInvalidConfiguration);
  if (items > kernel.max_group_items) {
    throw ApiError(hipErrorLaunchFailure,
                   fmt::format("kernel '{}' was compiled for blocks of at most {} threads, not {}", kernel.name,
                               kernel.max_group_items, items));
  }
  require(grid.local == kernel.required_group.value_or(grid.local), hipErrorInvalidConfiguration);
  require(!kernel.uniform_groups || !has_partial_group(grid.global, grid.local), hipErrorInvalidValue);
}

}  // namespace

Grid grid_of_blocks(dim3 blocks, dim3 block) {
  const auto items = [](std::uint64_t count, std::uint32_t size) {
    require(count * size <= UINT32_MAX, hipErrorInvalidConfiguration);
    return static_cast<std::uint32_t>(count * size);
  };
  return {{items(blocks.x, block.x), items(blocks.y, block.y), items(blocks.z, block.z)}, {block.x, block.y, block.z}};
}

KernelCall kernel_call(Function& function, const Grid& grid, std::size_t dynamic_lds_bytes, void** arguments,
                       void** extra) try {
  const Kernel& kernel = function.kernel();
  const sim::Device& device = Device::get().hardware();
  require_launchable_group(kernel, grid);
  const std::size_t most_lds_bytes = static_cast<std::size_t>(device.lds_group_kib) << 10;
  require(dynamic_lds_bytes <= most_lds_bytes && kernel.lds_bytes + dynamic_lds_bytes <= most_lds_bytes,
          hipErrorInvalidValue);
  LaunchCall call{grid, copy_arguments(kernel, arguments, extra), static_cast<int>(dynamic_lds_bytes)};
  call.grid.dimensions = grid.global[2] > 1 ? 3 : grid.global[1] > 1 ? 2 : 1;
  sim::footprint(device, group_demand(kernel, call));
  return {function.share(), std::move(call), function.handle()};
} catch (const InputError& error) {
  throw ApiError(hipErrorLaunchOutOfResources, error.what());
}

KernelCall cooperative(KernelCall launch) try {
  const Grid& grid = launch.call.grid;
  require_resident(Device::get().hardware(), group_demand(launch.function->kernel(), launch.call),
                   sim::Launch{.global = grid.global, .local = grid.local}.group_count());
  launch.call.is_cooperative = true;
  return launch;
} catch (const InputError& error) {
  throw ApiError(hipErrorCooperativeLaunchTooLarge,
                 fmt::format("kernel '{}': {}", launch.function->kernel().name, error.what()));
}

DeviceWork device_work(const KernelCall& launch, const Share& share) {
  return {[launch, share] {
    Device& device = Device::get();
    Function& function = *launch.function;
    const Module& module = function.module();
    return device.launch({module.executable(), function.build(), launch.call, &device.memory(), module.address()},
                         std::bind_front(&Function::warn_once, &function), share);
  }};
}

}  // namespace gcnsim::frontend::hip
