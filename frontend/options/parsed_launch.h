#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "frontend/spec/spec.h"

// Turns the text of options and launch files into values.
namespace gcnsim::frontend {

// All that a command line or a launch file says. Its registers are lists, so the request has no budget yet.
struct ParsedLaunch : Request {
  RegisterLists registers;
  std::vector<Assignment> dumps;

  // The request with its one budget and reservation, evaluated. Throws InputError if a list has several.
  Request single() const;
};

// The request with a number in place of each expression. Throws InputError.
Request evaluated(Request request);

// Reads a launch file (.toml). Any other file gives a launch that names only that file. Throws InputError.
ParsedLaunch open_launch(const std::filesystem::path& file);

// Applies an option, named as on the command line without its dashes, over what the launch has.
// These add to it: arg, buffer, dump, define, include, build-options, set, with. The others replace,
// and local.x, local.y and local.z replace one axis.
// A switch is "true" or "false". Relative paths start at `directory`. `place` is the line of a file that gave the
// value, for errors that show only later. Throws InputError.
void set_option(ParsedLaunch& spec, std::string_view option, std::string_view value,
                const std::filesystem::path& directory = {}, std::string_view place = {});

// "16", "16,16" or "16x16x4". Throws InputError.
sim::Dim3 parse_dimensions(std::string_view text);

// The first says whether a grid passes the limit on work-items; the second throws InputError if it does.
bool is_too_large(const sim::Dim3& global);
void require_grid_within_limit(const sim::Dim3& global);

}  // namespace gcnsim::frontend
