#pragma once

#include <filesystem>
#include <string_view>

#include "tools/cli/command.h"

// A run may be long, so where its results will go is tried first. Both throw InputError.
namespace gcnsim::tools {

void require_writable(const std::filesystem::path& path, std::string_view option);
// Passes if the option was not given.
void check_output_file(const Arguments& arguments, std::string_view option);

}  // namespace gcnsim::tools
