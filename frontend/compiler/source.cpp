#include "frontend/compiler/source.h"

#include <sstream>

namespace gcnsim::frontend {

std::string line_marker(const std::filesystem::path& path) {
  std::ostringstream marker;
  marker << "# 1 " << path << '\n';  // a path prints quoted and escaped
  return marker.str();
}

}  // namespace gcnsim::frontend
