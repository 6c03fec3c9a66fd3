#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "frontend/support/descriptor.h"

namespace gcnsim::frontend {

// An anonymous file in memory, so that nothing is left behind however the process ends.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view contents = {});

  const Descriptor& descriptor() const { return file_; }
  // A path by which a child process can open the file.
  std::string path() const;
  std::uint64_t size() const;
  std::string contents() const;

 private:
  Descriptor file_;
};

}  // namespace gcnsim::frontend
