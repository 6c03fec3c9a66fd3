#pragma once

#include <filesystem>
#include <string_view>

#include "frontend/options/parsed_launch.h"
#include "tools/cli/command.h"

// Checks that results can be written, before a run that may be long. All throw InputError.
namespace gcnsim::tools {

// Passes if the option was not given.
void check_output_file(const Arguments& arguments, std::string_view option);
// Makes the folder too.
void check_output_folder(const std::filesystem::path& folder, std::string_view option);
void check_dump_files(const frontend::ParsedLaunch& spec);

}  // namespace gcnsim::tools
