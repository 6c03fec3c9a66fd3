#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/launch/launch_spec.h"

namespace gcnsim::tools {

// The first step of a launch that a setting can change.
enum class Stage : std::uint8_t { kSource, kBinary, kRun };

// One key of a study's [vary] table.
struct Axis {
  std::string key;     // in its usual spelling: "vgprs", "simd.vgprs", "defines.TILE", "args.n"
  std::string option;  // for set_option
  std::string name;    // the NAME of an option that takes NAME=VALUE
  Stage stage = Stage::kRun;
  std::vector<std::string> values;

  // Whether the value leaves a budget to the compiler.
  bool is_unset(std::string_view value) const;
  // Relative paths start at `directory`. Throws InputError.
  void apply(frontend::LaunchSpec& spec, std::string_view value, const std::filesystem::path& directory) const;
};

// An axis that has no values yet. Throws InputError, with the nearest key, if nothing of that name can vary.
Axis find_axis(std::string_view key);

}  // namespace gcnsim::tools
