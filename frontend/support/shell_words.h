#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gcnsim::frontend {

// Cuts at blanks, honouring quotes and backslashes as a shell does. Throws InputError.
std::vector<std::string> split_words(std::string_view text);

}  // namespace gcnsim::frontend
