#pragma once

#include <string>
#include <string_view>

namespace gcnsim::tools {

// The built-in page with its style and scripts, around the JSON that they show.
std::string html_document(std::string_view json);

}  // namespace gcnsim::tools
