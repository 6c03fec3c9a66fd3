#include "frontend/support/installation.h"

#include <dlfcn.h>

#include <stdexcept>

namespace gcnsim::tools {

std::filesystem::path library_file() {
  Dl_info library{};
  dladdr(reinterpret_cast<const void*>(&library_file), &library);
  return std::filesystem::canonical(library.dli_fname);
}

// Searches from the library, in PREFIX/lib/gcnsim, since an outside project's program may be anywhere.
std::filesystem::path installed(std::string_view path) {
  const std::filesystem::path folder = library_file().parent_path();
  std::filesystem::path whole = folder.parent_path().parent_path() / path;
  if (!std::filesystem::exists(whole)) throw std::runtime_error("a part of gcnsim is missing: " + whole.string());
  return whole;
}

}  // namespace gcnsim::tools
