#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "frontend/compiler/budget.h"
#include "frontend/device/device_file.h"
#include "frontend/runtime/session/kernel_selection.h"
#include "sim/launch/run_options.h"

namespace gcnsim::frontend {

inline constexpr std::uint64_t kDefaultCaptureBytes = std::uint64_t{1} << 30;

struct CaptureSettings {
  std::filesystem::path folder;       // absolute; empty if nothing is captured
  std::vector<std::string> kernels;   // shell patterns; empty for every kernel
  std::vector<Occurrences> launches;  // empty for every launch
  std::uint64_t max_bytes = kDefaultCaptureBytes;
  bool is_temporary = false;  // only --advise wants it

  bool is_kept() const { return !folder.empty() && !is_temporary; }
};

// What applies to every kernel of a program.
struct SessionSettings {
  DeviceFile device;                         // with the overrides applied
  std::string device_name;                   // as the user gave it; a file's path is absolute
  std::vector<std::string> device_settings;  // KEY=VALUE
  std::string compiler;                      // empty for the default
  Budget budget;
  sim::RunOptions run;  // the mode, the watchdog and the threads
  bool check = false;
  bool advises = false;
  CaptureSettings capture;
};

// The options of `gcnsim exec`, as they travel to the driver in the program's environment.
struct SessionOptions {
  static constexpr const char* kVariable = "GCNSIM_SESSION";

  std::filesystem::path directory;                         // where relative paths start
  std::string mailbox;                                     // where reports go; empty for nowhere
  std::vector<std::pair<std::string, std::string>> given;  // names without dashes, and values

  // No options if the variable is not set.
  static SessionOptions from_environment();
  std::string variable_value() const;
  // `default_device` is the one to use if the user named none. Throws InputError.
  SessionSettings settings(std::string_view default_device = kDefaultDevice) const;
};

}  // namespace gcnsim::frontend
