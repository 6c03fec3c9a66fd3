#pragma once

#include <chrono>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "frontend/support/signal_cleanup.h"

namespace gcnsim::frontend {

// The file that writing to `path` reaches through any links, whether or not it exists yet. Nothing if that is a stream,
// which takes bytes as they come: a pipe, a device, or one of this process's descriptors, such as /dev/stdout.
std::optional<std::filesystem::path> file_behind(const std::filesystem::path& path);

// A temporary file that replaces its target once complete. Readers see the old file or all of the new one, which keeps
// the old one's permissions. A stream is written directly. All members throw std::system_error.
class DraftFile {
 public:
  explicit DraftFile(const std::filesystem::path& destination);
  ~DraftFile();  // removes a draft that was not committed
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;

  const std::filesystem::path& path() const { return draft_; }
  void write(std::initializer_list<std::string_view> pieces) const;
  void commit() const;

 private:
  std::optional<std::filesystem::path> target_;
  std::filesystem::path draft_;
  std::optional<SignalCleanup> cleanup_;
};

// Deletes the drafts that killed processes left in a folder: those untouched for at least `age`.
void remove_abandoned_drafts(const std::filesystem::path& folder, std::chrono::seconds age);

}  // namespace gcnsim::frontend
