#include "tools/experiment/memory_gate.h"

#include <gtest/gtest.h>

#include <atomic>
#include <latch>
#include <memory>
#include <thread>
#include <vector>

namespace gcnsim::test {
namespace {

// Any two of the jobs pass the limit together, and all four start at once.
TEST(MemoryGate, JobsThatFitOnlyAloneAllFinish) {
  constexpr int kJobs = 4;
  std::atomic<int> held = 0;
  std::atomic<int> attempts = 0;
  std::atomic<int> finished = 0;
  std::latch all_started(kJobs);
  tools::MemoryGate gate(100, [&] { return held.load(); });
  const auto job = [&](const tools::MemoryGate::Checkpoint& check) {
    held += 60;
    const std::shared_ptr<void> release(nullptr, [&](void*) { held -= 60; });
    if (++attempts <= kJobs) all_started.arrive_and_wait();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    check();
  };
  {
    std::vector<std::jthread> threads;
    for (int thread = 0; thread < kJobs; ++thread) threads.emplace_back([&] { finished += gate.run(job) ? 1 : 0; });
  }
  EXPECT_EQ(finished, kJobs);
  EXPECT_GT(attempts, kJobs);
}

}  // namespace
}  // namespace gcnsim::test
