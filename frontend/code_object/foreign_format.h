#pragma once

#include <string_view>

namespace gcnsim::frontend {

// Throws InputError, which names the format, if a file with this start is a binary for another driver, vendor or
// system.
void refuse_foreign_format(std::string_view start);

}  // namespace gcnsim::frontend
