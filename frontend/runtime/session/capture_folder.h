#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <set>
#include <string>

#include "frontend/runtime/session/snapshot.h"

namespace gcnsim::frontend {

// A folder of numbered launch files, to which any number of threads, processes and runs may add.
class CaptureFolder {
 public:
  enum class Outcome : std::uint8_t { kSaved, kRepeat, kTooLarge };

  CaptureFolder(std::filesystem::path path, std::uint64_t max_bytes) : path_(std::move(path)), max_bytes_(max_bytes) {}

  // Throws if the folder cannot be read or written.
  Outcome save(const Snapshot& snapshot, const std::string& kernel);

 private:
  void notice_other_writers();
  std::uint64_t bytes_on_disk() const;
  std::uint64_t bytes_to_add(const Snapshot& snapshot) const;

  std::filesystem::path path_;
  std::uint64_t max_bytes_;
  std::mutex mutex_;
  std::set<std::string> names_;
  std::set<Hash> identities_;
  std::uint64_t last_number_ = 0;
  std::uint64_t bytes_ = 0;
};

// Removes what a program that was killed in the middle of a capture left there.
void remove_capture_drafts(const std::filesystem::path& folder);

}  // namespace gcnsim::frontend
