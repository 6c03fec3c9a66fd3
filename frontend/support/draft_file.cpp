#include "frontend/support/draft_file.h"

#include <fmt/core.h>
#include <unistd.h>

#include <random>

namespace gcnsim::frontend {

DraftFile::DraftFile(const std::filesystem::path& destination) {
  std::error_code error;
  // Renaming would replace a link, a pipe or a device itself.
  target_ = std::filesystem::weakly_canonical(destination, error);
  if (error) target_ = destination;
  draft_ = target_;
  // Machines that share a folder can have equal process ids.
  if (!std::filesystem::is_other(target_, error))
    draft_ += fmt::format(".{}-{:x}.tmp", getpid(), std::random_device{}());
}

DraftFile::~DraftFile() {
  if (draft_ != target_) unlink(draft_.c_str());
}

std::error_code DraftFile::commit() const {
  std::error_code error;
  if (draft_ != target_) std::filesystem::rename(draft_, target_, error);
  return error;
}

}  // namespace gcnsim::frontend
