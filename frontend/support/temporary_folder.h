#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace gcnsim::frontend {

// A private folder that is removed with its files.
class TemporaryFolder {
 public:
  // Throws InputError.
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  // Returns the path of a new file with these contents. Throws InputError.
  std::string add_file(std::string_view contents);

 private:
  std::filesystem::path path_;
  int files_ = 0;
};

}  // namespace gcnsim::frontend
