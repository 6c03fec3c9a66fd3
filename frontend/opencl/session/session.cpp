#include "frontend/opencl/session/session.h"

namespace gcnsim::frontend {

class Capture {};

Session::Session(const SessionOptions& options) : settings_(options.settings()), mailbox_(options.mailbox) {}

Session::~Session() = default;

sim::Statistics Session::run(const LaunchRecord& /*launch*/, const std::function<sim::Statistics()>& simulate) {
  return simulate();
}

}  // namespace gcnsim::frontend
