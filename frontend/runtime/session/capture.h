#pragma once

#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "frontend/runtime/session/capture_folder.h"

namespace gcnsim::frontend {

// Decides which launches are saved, and reports what became of each. A failure to save never fails a launch.
class Capture {
 public:
  // What is known of a launch between its start and its end.
  struct Pending {
    bool is_held = false;          // the folder has it
    std::optional<Snapshot> echo;  // see begin()
  };

  Capture(const SessionSettings& settings, std::string mailbox)
      : settings_(settings),
        mailbox_(std::move(mailbox)),
        folder_(settings.capture.folder, settings.capture.max_bytes) {}

  Pending begin(const LaunchRecord& launch);
  void end(const LaunchRecord& launch, const Pending& pending, bool faulted);

 private:
  bool is_wanted(const std::string& kernel) const;
  bool save(const Snapshot& snapshot, const std::string& kernel);
  void skip(const std::string& kernel, std::string reason) const;

  const SessionSettings& settings_;
  std::string mailbox_;
  CaptureFolder folder_;
  std::mutex mutex_;
  std::set<Hash> endings_;  // each captured launch, with its buffers as it left them
};

}  // namespace gcnsim::frontend
