#pragma once

#include <string_view>

namespace gcnsim::tools {

// A hash of the source of all that can change a result. The build defines it, and gives the same for the same source,
// whatever its comments, its folder and the host's compiler.
std::string_view model_digest();

}  // namespace gcnsim::tools
