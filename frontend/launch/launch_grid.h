#pragma once

#include <vector>

#include "frontend/options/parsed_launch.h"
#include "frontend/runtime/dispatch.h"
#include "frontend/support/note.h"

// Works out a launch's grid and group. Both functions throw InputError if the kernel cannot run with them, or if what
// the user typed is ambiguous.
namespace gcnsim::frontend {

sim::Dim3 launch_group(const LaunchSpec& spec, const Kernel& kernel);

// Adds a note if the grid had to be rounded up.
Grid launch_grid(const LaunchSpec& spec, const Kernel& kernel, std::vector<Note>& notes);

}  // namespace gcnsim::frontend
