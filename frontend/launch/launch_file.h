#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "frontend/launch/launch_spec.h"

namespace gcnsim::frontend {

// `path` names the text in messages, and its folder is where relative paths start. Throws InputError.
LaunchSpec parse_launch_file(std::string_view text, const std::filesystem::path& path);

// A file with the launch's kernel, compiler, device, grid and arguments; how to run it is left to options.
// Paths are written as they stand, and the grid with as many axes as `dimensions` says.
std::string launch_file_text(const LaunchSpec& spec);

}  // namespace gcnsim::frontend
