#include "frontend/support/memory_file.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include <filesystem>

namespace gcnsim::frontend {

MemoryFile::MemoryFile(std::string_view contents) : file_(memfd_create("gcnsim", MFD_CLOEXEC)) {
  file_.write_all(contents);
  lseek(file_.number(), 0, SEEK_SET);
}

std::string MemoryFile::path() const {
  return std::filesystem::canonical("/proc/self") / "fd" / std::to_string(file_.number());
}

std::uint64_t MemoryFile::size() const {
  struct stat status = {};
  checked_system_call(fstat(file_.number(), &status));
  return status.st_size;
}

std::string MemoryFile::contents() const {
  std::string text;
  lseek(file_.number(), 0, SEEK_SET);
  while (file_.read_more(text)) continue;
  return text;
}

}  // namespace gcnsim::frontend
