#pragma once

#include <chrono>
#include <mutex>
#include <string_view>

namespace gcnsim::tools {

// Reports long work on standard error, and says nothing of work that ends soon. A terminal gets one line
// that is redrawn and then erased; a log gets a line now and then.
class Progress {
 public:
  Progress();
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  // `share` runs from 0 to 1. Any thread may call.
  void report(std::string_view activity, double share);

 private:
  using Clock = std::chrono::steady_clock;

  std::mutex mutex_;
  bool terminal_;
  bool drawn_ = false;
  Clock::time_point next_report_;
  Clock::time_point started_at_ = Clock::now();  // the activity in hand
  double first_share_ = 0;
  double latest_share_ = 1;
};

}  // namespace gcnsim::tools
