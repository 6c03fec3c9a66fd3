#pragma once

#include <functional>
#include <memory>
#include <string>

#include "frontend/runtime/executable.h"
#include "frontend/runtime/kernel_launch.h"
#include "frontend/runtime/session/settings.h"
#include "sim/launch/statistics.h"

namespace gcnsim::frontend {

class Capture;

// A launch that a program has enqueued, with its arguments as they then were.
struct LaunchRecord {
  std::shared_ptr<const Executable> program;
  Build build;
  LaunchCall call;
};

// The driver's side of `gcnsim exec`. Several threads may share one.
class Session {
 public:
  // Throws InputError if the options are bad.
  explicit Session(const SessionOptions& options = SessionOptions::from_environment());
  ~Session();

  const SessionSettings& settings() const { return settings_; }

  // Captures the launch if the user asked, calls `simulate`, and reports its result. A Fault is reported and rethrown.
  KernelLaunch::Outcome run(const LaunchRecord& launch, const std::function<KernelLaunch::Outcome()>& simulate);

 private:
  SessionSettings settings_;
  std::string mailbox_;
  std::unique_ptr<Capture> capture_;
};

}  // namespace gcnsim::frontend
