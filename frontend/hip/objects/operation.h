#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <variant>

#include "frontend/hip/objects/module.h"
#include "frontend/runtime/runtime.h"

// What a stream can be given to do, and what a graph's node holds.
namespace gcnsim::frontend::hip {

class Event;
class Graph;

struct KernelCall {
  std::shared_ptr<Function> function;
  LaunchCall call;
  const void* named_by = nullptr;  // as the program gave the kernel
};

// A copy of any shape between pointers of any kind. Where its bytes lie is looked up when it is enqueued.
struct Copy {
  hipMemcpy3DParms shape{};
};

struct Fill {
  hipMemsetParams rows{};
  std::size_t slices = 1;
  std::size_t slice_pitch = 0;
};

// One of the two functions is set.
struct HostCall {
  hipHostNodeParams plain{};
  std::function<void(hipError_t status)> callback;
};

struct EventRecord {
  std::shared_ptr<Event> event;
};
struct EventWait {
  std::shared_ptr<Event> event;
};
struct ChildGraph {
  std::shared_ptr<Graph> graph;
};
// Lets the program name memory, or ends that. A graph keeps its memory, so that each launch has the same addresses.
struct Allocate {
  std::shared_ptr<Allocation> allocation;
};
struct Free {
  void* pointer = nullptr;
};
struct Nothing {};

using Operation =
    std::variant<Nothing, KernelCall, Copy, Fill, HostCall, EventRecord, EventWait, ChildGraph, Allocate, Free>;

// Checks a launch, and copies its arguments from the list of their addresses or else from HIP's `extra` list. The grid
// counts work-items.
KernelCall kernel_call(Function& function, const Grid& grid, std::size_t dynamic_lds_bytes, void** arguments,
                       void** extra = nullptr);
// Throws hipErrorInvalidConfiguration if an axis is empty or too long.
Grid grid_of_blocks(dim3 blocks, dim3 block);
// Throws hipErrorCooperativeLaunchTooLarge unless all of the grid can be resident.
KernelCall cooperative(KernelCall launch);

// All of these throw if the shape is impossible.
Copy plain_copy(void* to, const void* from, std::size_t bytes, hipMemcpyKind kind);
Copy pitched_copy(const hipMemcpy3DParms& shape);
Copy copy_to_symbol(const void* symbol, const void* from, std::size_t bytes, std::size_t offset, hipMemcpyKind kind);
Copy copy_from_symbol(void* to, const void* symbol, std::size_t bytes, std::size_t offset, hipMemcpyKind kind);
Fill pitched_fill(const hipMemsetParams& rows);

// The work of an operation on the device.
struct DeviceWork {
  Work run = no_work;
  bool uses_pageable_memory = false;  // which the program may reuse as soon as its call returns
};
// These throw if the operation names memory that it cannot use.
DeviceWork device_work(const KernelCall& launch, const Share& share);
DeviceWork device_work(const Copy& copy);
DeviceWork device_work(const Fill& fill);

}  // namespace gcnsim::frontend::hip
