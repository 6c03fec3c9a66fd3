#pragma once

#include <span>
#include <string>
#include <string_view>

namespace gcnsim::frontend {

// The end of a message about an unknown name: "; did you mean 'x'?" with the nearest of `names`, or
// nothing if none is near.
std::string suggestion(std::string_view typed, std::span<const std::string> names);

}  // namespace gcnsim::frontend
