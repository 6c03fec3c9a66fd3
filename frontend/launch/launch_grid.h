#pragma once

#include <vector>

#include "frontend/options/parsed_launch.h"
#include "frontend/runtime/dispatch.h"
#include "frontend/support/note.h"

// The grid and the group that a user meant. Both functions throw InputError if the kernel cannot have them, or if
// the words leave them in doubt.
namespace gcnsim::frontend {

sim::Dim3 launch_group(const LaunchSpec& spec, const Kernel& kernel);

// Adds a note if the grid had to grow.
Grid launch_grid(const LaunchSpec& spec, const Kernel& kernel, std::vector<Note>& notes);

}  // namespace gcnsim::frontend
