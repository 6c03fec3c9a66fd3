#include <algorithm>
#include <cstdint>

#include "frontend/opencl/api/entry.h"
#include "frontend/opencl/objects/device.h"
#include "frontend/opencl/objects/kernel.h"
#include "frontend/options/parsed_launch.h"
#include "frontend/runtime/group_size.h"

namespace gcnsim::frontend::icd {

namespace {

sim::Dim3 checked_sizes(cl_uint dimensions, const std::size_t* sizes, std::size_t most, cl_int if_zero,
                        cl_int if_too_large) {
  sim::Dim3 checked{1, 1, 1};
  for (cl_uint axis = 0; axis < dimensions; ++axis) {
    require(sizes[axis] > 0, if_zero);
    require(sizes[axis] <= most, if_too_large);
    checked[axis] = static_cast<std::uint32_t>(sizes[axis]);
  }
  return checked;
}

sim::Dim3 group_for(const KernelObject& kernel, cl_uint dimensions, const sim::Dim3& global, const std::size_t* local) {
  const std::optional<sim::Dim3>& required = kernel.code().required_group;
  const auto device_items = static_cast<int>(Device::get().max_group_items());
  if (local == nullptr) {
    require(!required, CL_INVALID_WORK_GROUP_SIZE);
    return choose_group({.global = global}, {}, std::min(kernel.info().compiled_group_items, device_items));
  }
  const sim::Dim3 group =
      checked_sizes(dimensions, local, device_items, CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE);
  const auto items = static_cast<int>(group[0] * group[1] * group[2]);
  require(items <= std::min(kernel.info().max_group_items, device_items) && group == required.value_or(group) &&
              !has_partial_group(global, group),
          CL_INVALID_WORK_GROUP_SIZE);
  return group;
}

Command launch_range(Queue& queue, KernelObject& kernel, cl_uint dimensions, const std::size_t* offset,
                     const std::size_t* global, const std::size_t* local) {
  const auto shared = queue.share(kernel);
  Grid grid{.dimensions = static_cast<int>(dimensions)};
  require(dimensions >= 1 && dimensions <= grid.global.size(), CL_INVALID_WORK_DIMENSION);
  require(global != nullptr, CL_INVALID_GLOBAL_WORK_SIZE);
  grid.global = checked_sizes(dimensions, global, UINT32_MAX, CL_INVALID_GLOBAL_WORK_SIZE, CL_INVALID_GLOBAL_WORK_SIZE);
  require(!is_too_large(grid.global), CL_INVALID_GLOBAL_WORK_SIZE);
  for (cl_uint axis = 0; offset != nullptr && axis < dimensions; ++axis) {
    require(offset[axis] <= SIZE_MAX - global[axis], CL_INVALID_GLOBAL_OFFSET);
    grid.offset[axis] = offset[axis];
  }
  grid.local = group_for(kernel, dimensions, grid.global, local);
  return {CL_COMMAND_NDRANGE_KERNEL, [shared, record = kernel.record_launch(grid), &queue] {
            return Device::get().launch(record, std::bind_front(&KernelObject::warn_once, shared),
                                        {queue.may_overlap()});
          }};
}

Command launch_task(Queue& queue, KernelObject& kernel) {
  constexpr std::size_t kOneItem = 1;
  return {CL_COMMAND_TASK, launch_range(queue, kernel, 1, nullptr, &kOneItem, &kOneItem).work};
}

}  // namespace

void add_launch_calls(cl_icd_dispatch& table) {
  table.clEnqueueNDRangeKernel = entry<launch_range>;
  table.clEnqueueTask = entry<launch_task>;
}

}  // namespace gcnsim::frontend::icd
