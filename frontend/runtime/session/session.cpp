#include "frontend/runtime/session/session.h"

#include "frontend/runtime/session/capture.h"
#include "frontend/runtime/session/report.h"

namespace gcnsim::frontend {

Session::Session(const SessionOptions& options) : settings_(options.settings()), mailbox_(options.mailbox) {
  if (!settings_.capture.folder.empty()) capture_ = std::make_unique<Capture>(settings_, mailbox_);
}

Session::~Session() = default;

KernelLaunch::Outcome Session::run(const LaunchRecord& launch, const std::function<KernelLaunch::Outcome()>& simulate) {
  const Kernel& kernel = launch.build.kernel;
  const KernelShape shape{kernel.vgprs, kernel.sgprs, kernel.scratch_bytes, group_demand(kernel, launch.call)};
  const Capture::Pending pending = capture_ ? capture_->begin(launch) : Capture::Pending{};
  const auto finish = [&](const Report& report) {
    send_report(mailbox_, report);
    if (capture_) capture_->end(launch, pending, report.figures.event == Report::Event::kFaulted);
  };
  try {
    KernelLaunch::Outcome outcome = simulate();
    const sim::Statistics& statistics = outcome.statistics;
    const bool is_timed = settings_.run.mode != sim::Mode::kFunctional;
    const double seconds = is_timed ? settings_.device.device.launch_seconds(statistics.cycles) : 0;
    finish({{Report::Event::kRan, shape, statistics, seconds}, kernel.name, outcome.first_overrun});
    return outcome;
  } catch (const Fault& fault) {
    finish({{Report::Event::kFaulted, shape}, kernel.name, fault.what()});
    throw;
  }
}

}  // namespace gcnsim::frontend
