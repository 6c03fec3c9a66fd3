#include "tools/cli/progress.h"

#include <fmt/core.h>
#include <unistd.h>

namespace gcnsim::tools {
namespace {

using std::chrono::milliseconds;
constexpr milliseconds kQuietOnTerminal{1000};
constexpr milliseconds kRedrawInterval{200};
constexpr milliseconds kLogInterval{5000};
constexpr std::string_view kEraseLine = "\r\033[K";

}  // namespace

Progress::Progress()
    : terminal_(isatty(STDERR_FILENO) != 0),
      next_report_(Clock::now() + (terminal_ ? kQuietOnTerminal : kLogInterval)) {}

Progress::~Progress() {
  if (drawn_) std::fwrite(kEraseLine.data(), 1, kEraseLine.size(), stderr);
}

void Progress::report(std::string_view activity, double share) {
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  if (now < next_report_) return;
  next_report_ = now + (terminal_ ? kRedrawInterval : kLogInterval);
  drawn_ = terminal_;
  fmt::print(stderr, "{}{}: {:.0f}%{}", terminal_ ? kEraseLine : "", activity, 100 * share, terminal_ ? "" : "\n");
}

}  // namespace gcnsim::tools
