#pragma once

#include <string_view>

namespace gcnsim::tools {

// Of a column of numbers, in any table: "1" for a ratio, an index or a yes or no. Empty if it is not known, as for a
// user's -D value.
std::string_view unit_of(std::string_view column);

}  // namespace gcnsim::tools
