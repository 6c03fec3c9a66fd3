#include "sim/threads/host_threads.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <optional>
#include <vector>

namespace gcnsim::sim {

int host_cores() { return tbb::info::default_concurrency(); }

int usable_threads(int wanted) {
  constexpr int kAlwaysAllowed = 64;
  return std::min(wanted, std::max(host_cores(), kAlwaysAllowed));
}

void with_threads(int count, const std::function<void()>& work) {
  count = usable_threads(count);
  if (count == tbb::this_task_arena::max_concurrency()) return work();
  std::optional<tbb::global_control> beyond_the_cores;
  if (count > host_cores()) beyond_the_cores.emplace(tbb::global_control::max_allowed_parallelism, count);
  tbb::task_arena(count).execute(work);
}

void side_by_side(int count, const std::function<void(int)>& task, Idling idling) {
  if (count == 1) return task(0);
  // Taking the lock at both ends of each task also shows their order to ThreadSanitizer, which cannot see it in TBB.
  static std::mutex mutex;
  std::exception_ptr first_error;
  const auto note = [&](const std::exception_ptr& error) {
    const std::scoped_lock lock(mutex);
    if (first_error == nullptr) first_error = error;
  };
  const auto run = [&](int number) {
    note(nullptr);
    try {
      task(number);
      note(nullptr);
    } catch (...) {
      note(std::current_exception());
    }
  };
  note(nullptr);
  // The static partitioner gives each number to the same thread every time, whose cache holds its state.
  const auto run_all = [&] { tbb::parallel_for(0, count, run, tbb::static_partitioner()); };
  idling == Idling::kHelps ? run_all() : tbb::this_task_arena::isolate(run_all);
  note(nullptr);
  if (first_error != nullptr) std::rethrow_exception(first_error);
}

void share_out(int threads, int tasks, const std::function<void(int)>& task) {
  std::vector<std::atomic_flag> is_taken(tasks);
  side_by_side(threads, [&](int thread) {
    const int first = tasks * thread / threads;
    const int own = tasks * (thread + 1) / threads - first;
    for (int step = 0; step < tasks; ++step) {
      const int number = step < own ? first + step : (first + tasks - 1 - (step - own)) % tasks;
      if (!is_taken[number].test() && !is_taken[number].test_and_set()) task(number);
    }
  });
}

}  // namespace gcnsim::sim
