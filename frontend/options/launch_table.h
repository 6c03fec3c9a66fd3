#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>

#include "frontend/options/parsed_launch.h"
#include "frontend/support/toml_file.h"

// A launch as a TOML table: a whole launch file, or a [[launch]] of a study. Both functions throw InputError.
namespace gcnsim::frontend {

inline constexpr TomlFormat kLaunchFormat{"launch", 1};

// Applies the table over `spec`, but for the keys in `taken`. Relative paths start at `directory`.
ParsedLaunch read_launch_table(const toml::table& table, const std::filesystem::path& directory, ParsedLaunch spec,
                               std::initializer_list<std::string_view> taken = {});

// A value as it would be typed on the command line.
std::string option_text(const toml::node& node);

}  // namespace gcnsim::frontend
