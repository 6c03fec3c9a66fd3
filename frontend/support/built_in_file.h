#pragma once

#include <string_view>

namespace gcnsim::frontend {

// A text file that the build's gcnsim_embed() put into the binary.
struct BuiltInFile {
  std::string_view name;  // without its folder or extension
  std::string_view extension;
  std::string_view text;
};

}  // namespace gcnsim::frontend
