#include "frontend/runtime/agenda.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <utility>

#include "frontend/runtime/api_lock.h"
#include "frontend/runtime/program_launch.h"
#include "sim/policies/chosen.h"

namespace gcnsim::frontend {
namespace {

using std::chrono::milliseconds;

// A host function that takes longer may be waiting for the device.
constexpr milliseconds kHostFunctionPatience{50};
// Another thread of the program has this long to do what every wave is waiting for.
constexpr milliseconds kStandstillPatience{1000};
// A program that makes no call for this long may be watching memory, or waiting for a callback.
constexpr milliseconds kAbsence{250};

std::uint64_t nanoseconds(double seconds) { return std::llround(seconds * 1e9); }

// No later figure would mean anything, and a program that checks no errors would pass.
void end_if_a_policy_failed(const std::exception_ptr& failure) try {
  std::rethrow_exception(failure);
} catch (const sim::PolicyError& error) {
  std::fprintf(stderr, "gcnsim: %s\n", error.what());
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the command's queue reports it
}

}  // namespace

void Agenda::start_when_ready(std::function<bool()> attempt) {
  if (!attempt()) blocked_.push_back(std::move(attempt));
}

// One pass is enough, since no command waits for a later one.
void Agenda::start_unblocked() {
  blocked_.remove_if([](const std::function<bool()>& attempt) { return attempt(); });
}

void Agenda::start(const Work& work, bool may_overlap, const Completion& completion) {
  std::exception_ptr failure;
  try {
    Occupation occupation = work();
    if ((may_overlap || is_busy()) && (occupation.launch != nullptr || occupation.seconds != 0)) {
      // The work owns what the command uses.
      return put_on(std::move(occupation), [work, completion](const std::exception_ptr& cause) { completion(cause); });
    }
    now_ns_ += nanoseconds(occupation.launch != nullptr ? occupation.launch->run() : occupation.seconds);
  } catch (const std::exception&) {
    failure = std::current_exception();
    end_if_a_policy_failed(failure);
  }
  completion(failure);
}

void Agenda::put_on(Occupation occupation, Completion completion) {
  if (occupation.launch == nullptr) {
    std::uint64_t& free_ns = engine_free_ns_[static_cast<std::size_t>(occupation.engine)];
    free_ns = std::max(free_ns, now_ns_) + nanoseconds(occupation.seconds);
    due_.emplace(free_ns, [completion = std::move(completion)] { completion(nullptr); });
  } else {
    if (running_.empty()) {
      overlap_.emplace(gpu_);
      overlap_start_ns_ = now_ns_;
    }
    std::size_t number = 0;
    try {
      number = occupation.launch->join(*overlap_, cycle_at(now_ns_));
    } catch (const std::exception&) {
      if (running_.empty()) overlap_.reset();
      throw;
    }
    running_[number] = {std::move(occupation.launch), std::move(completion)};
  }
  ++starts_;
  last_start_ns_ = now_ns_;
  stuck_since_.reset();
  ApiLock::get().wake_waiters();
  if (!std::exchange(has_stand_in_, true)) work_while_host_is_away();
}

sim::Cycle Agenda::cycle_at(std::uint64_t ns) const {
  if (ns == kEndOfTime) return sim::Overlap::kNoLimit;
  return gpu_.device().cycles_in(static_cast<double>(ns - overlap_start_ns_));
}

bool Agenda::run_launches(std::uint64_t limit_ns) try {
  if (running_.size() > 1)
    for (const auto& [number, running] : running_) running.launch->note_company();
  const std::vector<sim::Overlap::Ended> ended = overlap_->run_until(cycle_at(limit_ns));
  if (!ended.empty()) {
    stuck_since_.reset();
  } else if (overlap_->is_at_standstill() && due_.empty()) {
    stuck_since_ = stuck_since_.value_or(Clock::now());
    if (Clock::now() - *stuck_since_ >= kStandstillPatience) overlap_->report_standstill();
  }
  for (const sim::Overlap::Ended& one : ended) {
    running_.at(one.number).launch->finish(one, running_.size() > 1);
    const std::uint64_t end_ns = overlap_start_ns_ + nanoseconds(gpu_.device().launch_seconds(one.end));
    due_.emplace(end_ns, [completion = std::move(running_.at(one.number).completion)] { completion(nullptr); });
    running_.erase(one.number);
  }
  if (running_.empty()) overlap_.reset();
  return !ended.empty();
} catch (const std::exception&) {
  fail_launches(std::current_exception());
  return true;
}

// As on a card, a fault ends every kernel that is on the device. The one that caused it is reported first.
void Agenda::fail_launches(const std::exception_ptr& failure) {
  end_if_a_policy_failed(failure);
  const std::size_t culprit = overlap_->culprit().value_or(running_.begin()->first);
  overlap_.reset();
  stuck_since_.reset();
  std::map<std::size_t, Running> others = std::exchange(running_, {});
  const Running first = std::move(others.extract(culprit).mapped());
  first.completion(first.launch->fail(failure));
  for (const auto& [number, other] : others) other.completion(other.launch->abandon_for(*first.launch));
  start_unblocked();
}

bool Agenda::step(std::uint64_t limit_ns) {
  const std::uint64_t next_ns = due_.empty() ? kEndOfTime : due_.begin()->first;
  if (!running_.empty() && run_launches(std::min(next_ns, limit_ns))) return true;
  if (due_.empty() || next_ns > limit_ns) return false;
  now_ns_ = std::max(now_ns_, next_ns);
  due_.extract(due_.begin()).mapped()();
  start_unblocked();
  return true;
}

void Agenda::wait_for_what_is_expected() {
  if (expected_.empty()) return;
  const std::vector<Condition> expected = std::exchange(expected_, {});
  ApiLock::get().wait_until([&] { return std::ranges::all_of(expected, &Condition::operator()); },
                            kHostFunctionPatience);
}

void Agenda::run_until(const Condition& condition) {
  do {
    wait_for_what_is_expected();
  } while (!condition() && step());
}

void Agenda::wait_until(const Condition& condition) {
  ++waiters_;
  for (run_until(condition); !condition(); run_until(condition)) {
    const auto has_news = [&, before = starts_] { return starts_ != before || condition(); };
    if (is_busy()) {
      ApiLock::get().wait_until(has_news, kStandstillPatience);
    } else {
      ApiLock::get().wait_until(has_news);
    }
  }
  --waiters_;
}

// Each poll takes longer as the wait goes on, so that a long kernel needs few, and its end is seen at most 1/32 late.
void Agenda::poll(const Condition& condition) {
  constexpr std::uint64_t kLeastPollNs = 1000;
  if (!is_busy() || condition()) return;
  const std::uint64_t limit_ns = now_ns_ + std::max(kLeastPollNs, (now_ns_ - last_start_ns_) / 32);
  while (!condition() && step(limit_ns)) {
  }
  if (!condition() && is_busy()) now_ns_ = limit_ns;
}

// A standstill is no hang while the host is away, since it may be about to end it.
void Agenda::run_to_standstill() {
  run_until([&] {
    stuck_since_.reset();
    return !is_busy();
  });
  stuck_since_.reset();
}

void Agenda::work_while_host_is_away() {
  // The runtime of each API is made once, and never destroyed.
  static Agenda* at_exit = this;
  std::atexit([] {
    const ApiLock::Call call;
    at_exit->run_to_standstill();
  });
  start_runtime_thread([this] {
    ApiLock& lock = ApiLock::get();
    const ApiLock::Call call;
    // A program that has relied on this once probably will again, so it waits less each time.
    for (milliseconds absence = kAbsence;;) {
      lock.wait_until([&] { return is_busy(); });
      const std::uint64_t calls = lock.calls();
      lock.without_lock([&] { std::this_thread::sleep_for(absence); });
      if (lock.calls() != calls || waiters_ != 0 || !is_busy()) continue;
      run_to_standstill();
      absence = std::max(absence / 2, milliseconds(2));
    }
  });
}

}  // namespace gcnsim::frontend
