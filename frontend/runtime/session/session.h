#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "frontend/runtime/session/capture.h"
#include "frontend/runtime/session/report.h"
#include "frontend/runtime/session/settings.h"
#include "sim/launch/statistics.h"

namespace gcnsim::frontend {

// The driver's side of `gcnsim exec`. Several threads may share one.
class Session {
 public:
  // `default_device` is the one to use if the user named none. Throws InputError if the options are bad.
  explicit Session(const SessionOptions& options = SessionOptions::from_environment(),
                   std::string_view default_device = kDefaultDevice);
  ~Session();

  const SessionSettings& settings() const { return settings_; }

  // A launch between its start and its end.
  struct Entry {
    Report report;
    Capture::Pending capture;
  };
  // Captures the launch, if the user asked.
  Entry begin(const LaunchRecord& launch);
  // Each reports it.
  void end(const LaunchRecord& launch, Entry entry, const KernelLaunch::Outcome& outcome);
  void end(const LaunchRecord& launch, Entry entry, const Fault& fault);
  // Reports that the program's kernels cannot be run. The caller tells the user why.
  void refuse(std::string_view reason) const;

 private:
  void send(const LaunchRecord& launch, Entry entry);
  std::uint64_t count_launch(const std::string& kernel);

  SessionSettings settings_;
  std::string mailbox_;
  std::unique_ptr<Capture> capture_;
  std::mutex mutex_;
  std::map<std::string, std::uint64_t> launches_;  // by kernel
};

}  // namespace gcnsim::frontend
