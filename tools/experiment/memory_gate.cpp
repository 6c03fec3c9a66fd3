#include "tools/experiment/memory_gate.h"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <new>
#include <utility>

#include "frontend/support/stopwatch.h"

namespace gcnsim::tools {

std::uint64_t default_memory_limit() { return sysconf(_SC_PHYS_PAGES) / 4 * 3 * sysconf(_SC_PAGESIZE); }

std::uint64_t resident_bytes() {
  std::uint64_t mapped_pages = 0;
  std::uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

// Counts one attempt as a running job for as long as it lives.
class MemoryGate::Pass {
 public:
  Pass(MemoryGate& gate, bool alone) : gate_(gate), alone_(alone) {
    std::unique_lock lock(gate_.mutex_);
    if (alone_) {
      ++gate_.wanting_solitude_;
      gate_.has_room_.wait(lock, [&] { return gate_.running_ == 0; });
    } else {
      gate_.has_room_.wait(lock, [&] { return gate_.running_ < gate_.width_ && gate_.wanting_solitude_ == 0; });
    }
    ++gate_.running_;
  }

  ~Pass() {
    const std::scoped_lock lock(gate_.mutex_);
    const auto jobs = static_cast<std::uint64_t>(gate_.running_--);
    if (alone_) --gate_.wanting_solitude_;
    if (gave_way_) {
      if (!alone_) gate_.width_ = std::max(1, gate_.running_);
    } else if (std::cmp_equal(jobs, gate_.width_) && peak_ / jobs * (jobs + 1) < gate_.limit_) {
      ++gate_.width_;
    }
    gate_.has_room_.notify_all();
  }

  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;

  bool attempt(const std::function<void(const Checkpoint&)>& job) try {
    job([this] { check(); });
    return true;
  } catch (const std::bad_alloc&) {
    gave_way_ = true;
    malloc_trim(0);
    return false;
  }

 private:
  void check() {
    constexpr double kSecondsBetweenChecks = 0.005;
    if (since_check_.seconds() < kSecondsBetweenChecks) return;
    since_check_ = {};
    // Returns freed memory to the system, since what earlier jobs freed may still count as resident.
    if (gate_.measure_() > gate_.limit_) malloc_trim(0);
    peak_ = std::max(peak_, gate_.measure_());
    if (peak_ > gate_.limit_) throw std::bad_alloc();
  }

  MemoryGate& gate_;
  bool alone_;
  bool gave_way_ = false;
  std::uint64_t peak_ = 0;
  frontend::Stopwatch since_check_;
};

MemoryGate::MemoryGate(std::uint64_t limit, std::function<std::uint64_t()> measure)
    : limit_(limit), measure_(std::move(measure)) {
  // Under a sanitizer this is the first use of glibc's heap, which two threads may not make at once.
  malloc_trim(0);
}

bool MemoryGate::run(const std::function<void(const Checkpoint&)>& job) {
  for (const bool alone : {false, false, true}) {
    if (Pass(*this, alone).attempt(job)) return true;
  }
  return false;
}

}  // namespace gcnsim::tools
