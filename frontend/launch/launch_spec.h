#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/arguments/assignments.h"
#include "frontend/compiler/budget.h"
#include "sim/launch.h"
#include "sim/run_options.h"

namespace gcnsim::frontend {

// One launch as the user describes it, in options or a launch file.
struct LaunchSpec {
  std::filesystem::path file;
  std::string kernel;  // empty for the file's only one
  std::optional<sim::Dim3> global;
  bool global_has_commas = false;         // which may have been meant to group thousands
  std::optional<sim::Dim3> local;         // if absent, the kernel's required size, or up to 256 items
  std::array<std::uint64_t, 3> offset{};  // of the first work-item's global id
  int dimensions = 1;                     // what get_work_dim() gives, unless the grid has more
  std::optional<int> dynamic_lds_bytes;   // HIP's extern __shared__
  std::vector<Assignment> args;           // of two for one parameter, the later wins
  std::vector<Assignment> buffers;        // that arguments share
  std::vector<Assignment> dumps;

  std::vector<std::string> defines;
  std::vector<std::filesystem::path> includes;
  std::vector<std::string> build_options;
  std::string compiler;  // empty for the default

  std::string device;                 // empty for the default, or a binary's own target
  std::string device_place;           // "a.toml:3", if a file named it
  std::vector<std::string> settings;  // KEY=VALUE

  std::vector<int> vgprs;
  std::vector<int> sgprs;
  std::vector<int> reserve_vgprs;
  std::optional<sim::Mode> mode;  // absent means auto
  std::optional<sim::Cycle> max_cycles;
  bool warm = false;
  bool check = false;
};

// Reads a launch file (.toml). Any other file becomes the `file` of an otherwise empty launch.
// Throws InputError.
LaunchSpec open_launch(const std::filesystem::path& file);

// Applies an option, named as on the command line without its dashes, over what the launch has.
// These add to it: arg, buffer, dump, define, include, build-options, set. The others replace.
// A switch is "true" or "false". Relative paths start at `directory`. `place` is the line of a file that gave the
// value, for errors that show only later. Throws InputError.
void set_option(LaunchSpec& spec, std::string_view option, std::string_view value,
                const std::filesystem::path& directory = {}, std::string_view place = {});

// For what takes no lists of register counts. Both throw InputError if the launch has one.
Budget single_budget(const LaunchSpec& spec);
std::optional<int> single_reservation(const LaunchSpec& spec);

// "16", "16,16" or "16x16x4". Throws InputError.
sim::Dim3 parse_dimensions(std::string_view text);

}  // namespace gcnsim::frontend
