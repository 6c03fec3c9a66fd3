#include "tools/cli/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <string>
#include <utility>

namespace gcnsim::tools {
namespace {

using std::chrono::milliseconds;
constexpr milliseconds kQuietOnTerminal{1000};
constexpr milliseconds kRedrawInterval{200};
constexpr milliseconds kLogInterval{5000};
constexpr std::string_view kEraseLine = "\r\033[K";
// A drop in progress this large means a new activity. Smaller drops are parallel jobs reporting out of order.
constexpr double kStepBackToANewActivity = 0.1;
constexpr double kLeastShareToJudgeBy = 0.005;

std::string rough_duration(double seconds) {
  constexpr double kMinute = 60;
  constexpr double kHour = 60 * kMinute;
  if (seconds < 2 * kMinute) return fmt::format("{:.0f} s", std::ceil(seconds));
  return seconds < 2 * kHour ? fmt::format("{:.0f} min", seconds / kMinute) : fmt::format("{:.1f} h", seconds / kHour);
}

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
  if (share < std::exchange(latest_share_, share) - kStepBackToANewActivity) {
    started_at_ = now;
    first_share_ = share;
  }
  if (now < next_report_) return;
  next_report_ = now + (terminal_ ? kRedrawInterval : kLogInterval);
  drawn_ = terminal_;
  std::string left;
  if (const double done = share - first_share_; done >= kLeastShareToJudgeBy && share < 1) {
    const std::chrono::duration<double> taken = now - started_at_;
    left = fmt::format(", about {} left", rough_duration(taken.count() * (1 - share) / done));
  }
  fmt::print(stderr, "{}{}: {:.0f}%{}{}", terminal_ ? kEraseLine : "", activity, 100 * share, left,
             terminal_ ? "" : "\n");
}

}  // namespace gcnsim::tools
