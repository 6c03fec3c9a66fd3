#include "frontend/support/temporary_folder.h"

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "frontend/support/files.h"
#include "isa/error.h"

namespace gcnsim::frontend {

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "gcnsim-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    throw InputError("cannot create " + pattern + ": " + std::generic_category().message(errno));
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryFolder::add_file(std::string_view contents) {
  const std::filesystem::path file = path_ / std::to_string(files_++);
  write_file_atomically(file, {contents});
  return file;
}

}  // namespace gcnsim::frontend
