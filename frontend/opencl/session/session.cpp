#include "frontend/opencl/session/session.h"

#include "frontend/opencl/session/capture.h"
#include "frontend/opencl/session/report.h"

namespace gcnsim::frontend {

Session::Session(const SessionOptions& options) : settings_(options.settings()), mailbox_(options.mailbox) {
  if (!settings_.capture.folder.empty()) capture_ = std::make_unique<Capture>(settings_, mailbox_);
}

Session::~Session() = default;

sim::Statistics Session::run(const LaunchRecord& launch, const std::function<Outcome()>& simulate) {
  const Kernel& kernel = *launch.kernel;
  const KernelShape shape{kernel.vgprs, kernel.sgprs, kernel.scratch_bytes, launch.demand};
  sim::footprint(settings_.device.device, launch.demand);  // a group that cannot fit has no occupancy to report
  const Capture::Pending pending = capture_ ? capture_->begin(launch) : Capture::Pending{};
  const auto finish = [&](const Report& report) {
    send_report(mailbox_, report);
    if (capture_) capture_->end(launch, pending, report.figures.event == Report::Event::kFaulted);
  };
  try {
    const auto [statistics, first_overrun] = simulate();
    const bool is_timed = settings_.run.mode != sim::Mode::kFunctional;
    const double seconds = is_timed ? settings_.device.device.launch_seconds(statistics.cycles) : 0;
    finish({{Report::Event::kRan, shape, statistics, seconds}, kernel.name, first_overrun});
    return statistics;
  } catch (const Fault& fault) {
    finish({{Report::Event::kFaulted, shape}, kernel.name, fault.what()});
    throw;
  }
}

}  // namespace gcnsim::frontend
