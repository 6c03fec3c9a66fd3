#include "tools/cli/installation.h"

#include <stdexcept>

namespace gcnsim::tools {

std::filesystem::path installed(std::string_view path) {
  std::filesystem::path whole = std::filesystem::canonical("/proc/self/exe").parent_path().parent_path() / path;
  if (!std::filesystem::exists(whole)) throw std::runtime_error("a part of gcnsim is missing: " + whole.string());
  return whole;
}

}  // namespace gcnsim::tools
