#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "frontend/support/descriptor.h"

namespace gcnsim::frontend {

// A file that is in no folder, so that nothing is left of it however the process ends.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view contents = {});

  const Descriptor& descriptor() const { return file_; }
  // By which a child process can open it.
  std::string path() const;
  std::uint64_t size() const;
  std::string contents() const;

 private:
  Descriptor file_;
};

}  // namespace gcnsim::frontend
