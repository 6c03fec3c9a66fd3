#pragma once

#include <filesystem>
#include <string_view>

#include "frontend/launch/launch_spec.h"

namespace gcnsim::frontend {

inline constexpr int kLaunchFileFormat = 1;

// `path` names the text in messages, and its folder is where relative paths start. Throws InputError.
LaunchSpec parse_launch_file(std::string_view text, const std::filesystem::path& path);

}  // namespace gcnsim::frontend
