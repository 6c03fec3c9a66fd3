#pragma once

#include <memory>

#include "frontend/runtime/executable.h"
#include "frontend/runtime/kernel_launch.h"

namespace gcnsim::frontend {

// A launch that a program has enqueued, with its arguments as they then were.
struct LaunchRecord {
  std::shared_ptr<const Executable> program;
  Build build;
  LaunchCall call;
  // Set if the program holds device addresses, and so may pass them in any argument, or in memory.
  isa::AddressSpace* memory = nullptr;
  isa::Address code = 0;  // where the build's code object lies there
};

}  // namespace gcnsim::frontend
