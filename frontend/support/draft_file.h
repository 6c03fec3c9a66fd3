#pragma once

#include <filesystem>

namespace gcnsim::frontend {

// A name to write a file under until it is whole. Readers see the old file or all of the new one.
class DraftFile {
 public:
  explicit DraftFile(const std::filesystem::path& destination);
  ~DraftFile();  // removes a draft that was not committed
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;

  const std::filesystem::path& path() const { return draft_; }
  [[nodiscard]] std::error_code commit() const;

 private:
  std::filesystem::path target_;
  std::filesystem::path draft_;
};

}  // namespace gcnsim::frontend
