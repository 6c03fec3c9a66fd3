#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "frontend/spec/spec.h"

// The options by which launches share a device. All throw InputError.
namespace gcnsim::frontend {

sim::Priority parse_priority(std::string_view text);

// "0-7,12", or the bits of "0xff"; "all" gives none.
std::vector<int> parse_cu_mask(std::string_view text);

// A launch's file, which options may follow: "b.toml --vgprs 32".
Request parse_companion(std::string_view text, const std::filesystem::path& directory);

}  // namespace gcnsim::frontend
