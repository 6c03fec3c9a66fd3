#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace gcnsim::tools {

std::vector<std::string> plugin_kinds();

// Writes a project into a new or empty folder, whose name is the policy's. Returns the device setting that chooses it.
// Throws InputError.
std::string write_plugin_project(std::string_view kind, const std::filesystem::path& folder);

}  // namespace gcnsim::tools
