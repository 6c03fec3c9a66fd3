#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <limits>
#include <mutex>

namespace gcnsim::tools {

// Three quarters of the host's memory.
std::uint64_t default_memory_limit();
// The memory that this process has resident now.
std::uint64_t resident_bytes();

// Keeps parallel jobs within a memory limit. What a kernel will touch cannot be known before it runs, so memory is
// measured as jobs go: one that finds the limit passed stops, and restarts with fewer jobs running.
class MemoryGate {
 public:
  // A job calls this now and then. It throws std::bad_alloc when the job must stop to free memory.
  using Checkpoint = std::function<void()>;

  explicit MemoryGate(std::uint64_t limit, std::function<std::uint64_t()> measure = resident_bytes);

  // Any thread may call. False if the job ran out of memory even alone.
  bool run(const std::function<void(const Checkpoint&)>& job);

 private:
  class Pass;

  std::uint64_t limit_;
  std::function<std::uint64_t()> measure_;
  std::mutex mutex_;
  std::condition_variable has_room_;
  int running_ = 0;
  int width_ = std::numeric_limits<int>::max();  // how many may run
  int wanting_solitude_ = 0;                     // jobs on their last attempt, waiting or running
};

}  // namespace gcnsim::tools
