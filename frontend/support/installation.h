#pragma once

#include <filesystem>
#include <string_view>

namespace gcnsim::tools {

inline constexpr std::string_view kLessonsFolder = "share/gcnsim/workloads/lessons";

// The file that this code was loaded from.
std::filesystem::path library_file();

// A file or folder that comes with the library, by its path from the install prefix. The build tree has the same
// layout. Throws if it is missing.
std::filesystem::path installed(std::string_view path);

}  // namespace gcnsim::tools
