#include "tests/support/scratch_folder.h"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

namespace gcnsim::test {

ScratchFolder::ScratchFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "gcnsim tést-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category(), pattern);
  root_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

std::string ScratchFolder::write(std::string_view name, std::string_view contents) const {
  std::filesystem::create_directories((root_ / name).parent_path());
  std::ofstream(root_ / name, std::ios::binary) << contents;
  return path(name);
}

std::string ScratchFolder::read(std::string_view name) const {
  std::ostringstream contents;
  contents << std::ifstream(root_ / name, std::ios::binary).rdbuf();
  return contents.str();
}

}  // namespace gcnsim::test
