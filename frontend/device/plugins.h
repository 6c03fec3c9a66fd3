#pragma once

#include <filesystem>
#include <map>

#include "frontend/support/hash.h"

namespace gcnsim::frontend {

// Loads a library of policies, parameters and counters, for the rest of the process's life. Loading the same contents
// again does nothing. Throws InputError, before any of its code has run if it was built for another version.
void load_plugin(const std::filesystem::path& file);

// The hash of each plug-in as it was loaded, and of any other program or library that has registered a policy.
std::map<std::filesystem::path, Hash> outside_code();

}  // namespace gcnsim::frontend
