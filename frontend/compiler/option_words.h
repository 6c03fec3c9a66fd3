#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gcnsim::frontend {

// Cuts build options at blanks, as OpenCL drivers do. Double quotes and backslashes hold a word together as in a
// shell, but an apostrophe is a plain character, as in -DCH='a', unless it encloses a word, a folder or a value with
// blanks. Throws InputError.
std::vector<std::string> split_build_options(std::string_view text);

}  // namespace gcnsim::frontend
