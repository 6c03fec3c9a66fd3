#include "frontend/runtime/session/session.h"

namespace gcnsim::frontend {

namespace {

Report::Figures figures_before_running(const LaunchRecord& launch) {
  const Kernel& kernel = launch.build.kernel;
  return {.shape = {kernel.vgprs, kernel.agprs, kernel.sgprs, kernel.spilled_vgprs, kernel.spilled_sgprs,
                    kernel.scratch_bytes, group_demand(kernel, launch.call)},
          .traits = {kernel.dialect, kernel.code_bytes, kernel.max_group_items, kernel.required_group.has_value(),
                     launch.build.has_callees()},
          .global = launch.call.grid.global,
          .local = launch.call.grid.local};
}

}  // namespace

Session::Session(const SessionOptions& options, std::string_view default_device)
    : settings_(options.settings(default_device)), mailbox_(options.mailbox) {
  if (!settings_.capture.folder.empty()) capture_ = std::make_unique<Capture>(settings_, mailbox_);
}

Session::~Session() = default;

Session::Entry Session::begin(const LaunchRecord& launch) {
  Report report{
      .figures = figures_before_running(launch), .device = settings_.device_name, .kernel = launch.build.kernel.name};
  const std::uint64_t occurrence = report.figures.occurrence = count_launch(report.kernel);
  return {std::move(report), capture_ ? capture_->begin(launch, occurrence) : Capture::Pending{}};
}

void Session::end(const LaunchRecord& launch, Entry entry, const KernelLaunch::Outcome& outcome) {
  Report::Figures& figures = entry.report.figures;
  figures.statistics = outcome.statistics;
  if (settings_.run.mode != sim::Mode::kFunctional)
    figures.seconds = settings_.device.device.launch_seconds(outcome.statistics.cycles);
  entry.report.text = outcome.first_overrun;
  send(launch, std::move(entry));
}

void Session::end(const LaunchRecord& launch, Entry entry, const Fault& fault) {
  entry.report.figures.event = Report::Event::kFaulted;
  entry.report.text = fault.what();
  send(launch, std::move(entry));
}

void Session::send(const LaunchRecord& launch, Entry entry) {
  auto& [report, pending] = entry;
  if (report.figures.has_overlapped) pending.outputs.reset();  // they hold what the others wrote too
  if (capture_)
    report.capture = capture_->end(launch, std::move(pending), report.figures.event == Report::Event::kFaulted);
  send_report(mailbox_, report);
}

void Session::refuse(std::string_view reason) const {
  send_report(mailbox_,
              {.figures = {Report::Event::kRefused}, .device = settings_.device_name, .text = std::string(reason)});
}

std::uint64_t Session::count_launch(const std::string& kernel) {
  const std::scoped_lock lock(mutex_);
  return ++launches_[kernel];
}

}  // namespace gcnsim::frontend
