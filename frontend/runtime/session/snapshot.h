#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "frontend/runtime/session/launch_record.h"
#include "frontend/runtime/session/settings.h"
#include "frontend/support/hash.h"

namespace gcnsim::frontend {

// A launch saved as a launch file and the files that it names. Those are named by their contents, so two snapshots are
// of the same launch exactly if their texts are equal.
struct Snapshot {
  static constexpr std::string_view kSources = "sources";
  static constexpr std::string_view kDevices = "devices";
  static constexpr std::string_view kData = "data";

  struct File {
    std::string head;
    std::string_view body;  // not a copy: the program's source, or a buffer
  };

  std::string text;
  std::map<std::filesystem::path, File> files;

  Hash identity() const { return Hash().add(text); }
  // Copies the buffers, which the launch is about to change.
  void detach();
};

Snapshot take_snapshot(const LaunchRecord& launch, const SessionSettings& settings);

}  // namespace gcnsim::frontend
