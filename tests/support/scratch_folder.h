#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace gcnsim::test {

// A new temporary folder, removed with all in it. Its name has a space and an accent, as users' folders do.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  std::string path(std::string_view name = {}) const { return root_ / name; }
  // Makes any folders in `name`, and returns the file's path.
  std::string write(std::string_view name, std::string_view contents) const;
  std::string read(std::string_view name) const;

 private:
  std::filesystem::path root_;
};

}  // namespace gcnsim::test
