#pragma once

#include <functional>
#include <memory>
#include <string>

#include "frontend/opencl/session/launch_record.h"
#include "frontend/opencl/session/settings.h"
#include "sim/statistics.h"

namespace gcnsim::frontend {

class Capture;

// The driver's side of `gcnsim exec`. Several threads may share one.
class Session {
 public:
  // Throws InputError if the options are bad.
  explicit Session(const SessionOptions& options = SessionOptions::from_environment());
  ~Session();

  const SessionSettings& settings() const { return settings_; }

  struct Outcome {
    sim::Statistics statistics;
    std::string first_overrun;  // into a buffer's padding; empty if there was none
  };

  // Captures the launch if the user asked, calls `simulate`, and reports its result or its Fault, which passes on.
  sim::Statistics run(const LaunchRecord& launch, const std::function<Outcome()>& simulate);

 private:
  SessionSettings settings_;
  std::string mailbox_;
  std::unique_ptr<Capture> capture_;
};

}  // namespace gcnsim::frontend
