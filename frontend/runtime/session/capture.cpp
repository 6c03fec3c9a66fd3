#include "frontend/runtime/session/capture.h"

#include <fnmatch.h>

#include <algorithm>

#include "frontend/runtime/session/report.h"

namespace gcnsim::frontend {

namespace {

constexpr const char* kRepeatReason = "the same as a saved launch";

}  // namespace

// The second launch of a benchmark's loop differs from the first only in that its output is already there. Such a
// repeat, or "echo", is held until it ends, and is saved only if it changed a buffer.
Capture::Pending Capture::begin(const LaunchRecord& launch) {
  if (!is_wanted(launch.build.kernel.name)) {
    skip(launch.build.kernel.name, "left out by --capture-kernel");
    return {};
  }
  Snapshot snapshot = take_snapshot(launch, settings_);
  if (const std::scoped_lock lock(mutex_); endings_.contains(snapshot.identity())) {
    snapshot.detach();
    return {.echo = std::move(snapshot)};
  }
  return {.is_held = save(snapshot, launch.build.kernel.name)};
}

void Capture::end(const LaunchRecord& launch, const Pending& pending, bool faulted) {
  if (!pending.is_held && !pending.echo) return;
  const Hash ending = take_snapshot(launch, settings_).identity();
  if (pending.echo && pending.echo->identity() == ending && !faulted) {
    skip(launch.build.kernel.name, kRepeatReason);
  } else if ((pending.is_held || save(*pending.echo, launch.build.kernel.name)) && !faulted) {
    const std::scoped_lock lock(mutex_);
    endings_.insert(ending);
  }
}

bool Capture::is_wanted(const std::string& kernel) const {
  const std::vector<std::string>& patterns = settings_.capture.kernels;
  return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
           return fnmatch(pattern.c_str(), kernel.c_str(), 0) == 0;
         });
}

bool Capture::save(const Snapshot& snapshot, const std::string& kernel) try {
  using enum CaptureFolder::Outcome;
  const CaptureFolder::Outcome outcome = folder_.save(snapshot, kernel);
  if (outcome == kSaved)
    send_report(mailbox_, {{Report::Event::kSaved}, kernel});
  else
    skip(kernel, outcome == kRepeat ? kRepeatReason : "over the size limit, which --capture-limit raises");
  return outcome != kTooLarge;
} catch (const std::runtime_error& error) {
  // Keeps only the cause, at the message's end. With the file's name, each failure would count as a different reason.
  const std::string message = error.what();
  const std::string without_path = message.substr(0, message.find(" ["));
  skip(kernel, "cannot write the folder:" + without_path.substr(without_path.rfind(':') + 1));
  return false;
}

void Capture::skip(const std::string& kernel, std::string reason) const {
  send_report(mailbox_, {{Report::Event::kSkipped}, kernel, std::move(reason)});
}

}  // namespace gcnsim::frontend
