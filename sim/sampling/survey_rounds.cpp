#include "sim/sampling/survey_rounds.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <memory>

#include "sim/hang/watchdog.h"
#include "sim/modes/thread_plan.h"
#include "sim/threads/crew.h"
#include "sim/threads/host_threads.h"

namespace gcnsim::sim {
namespace {

// The groups still to survey, of which the first few have been asked for.
class GroupQueue {
 public:
  explicit GroupQueue(const std::function<std::optional<std::uint64_t>()>& next) : next_(next) {}

  std::optional<std::uint64_t> at(std::uint64_t position) {
    while (position - surveyed_ >= groups_.size()) {
      const std::optional<std::uint64_t> group = next_();
      if (!group) return std::nullopt;
      groups_.push_back(*group);
    }
    return groups_[position - surveyed_];
  }
  std::optional<std::uint64_t> front() { return at(surveyed_); }
  void pop(const WorkProfile::Pattern& pattern) {
    groups_.pop_front();
    ++surveyed_;
    instructions_ += pattern.instructions;
  }

  // Of those that have been popped.
  std::uint64_t surveyed() const { return surveyed_; }
  std::uint64_t instructions() const { return instructions_; }

 private:
  const std::function<std::optional<std::uint64_t>()>& next_;
  std::deque<std::uint64_t> groups_;
  std::uint64_t surveyed_ = 0;
  std::uint64_t instructions_ = 0;
};

class SurveyRounds {
 public:
  SurveyRounds(const Job& job, int threads, SliceNeeds& needs, GroupSurvey& survey, GroupQueue& queue)
      : needs_(needs),
        survey_(survey),
        queue_(queue),
        dealt_(queue.surveyed()),
        longest_wave_(Watchdog(job).max_cycles() / job.device.cu_simds),
        crew_(job, threads, threads, {}),
        members_(threads),
        tracing_(kBatchesForAThread * threads),
        traced_(tracing_.size()) {}

  // Returns at the end, or before a group that could not be traced.
  void run(const GroupSurvey::Found& found, const std::function<void()>& report) {
    for (bool goes_on = true; goes_on && queue_.front(); report()) {
      deal();
      std::atomic<std::size_t> next = 0;
      crew_.run(Crew::Manner::kSideBySide, [&](int member) {
        if (member == 0) crew_.run_alone([&] { goes_on = follow(found); });
        for (std::size_t batch = next++; batch < tracing_.size() && !has_failed_; batch = next++)
          trace(member, tracing_[batch]);
      });
      if (!crew_.changed_buffers().empty()) {
        needs_.one_thread = true;
        throw GroupSurvey::StartAgain{};
      }
      std::swap(tracing_, traced_);
    }
  }

 private:
  static constexpr std::size_t kBatchesForAThread = 8;
  static constexpr std::uint64_t kBatchInstructions = 30'000;
  // A group past either limit may never end, and only the survey has a watchdog.
  static constexpr std::uint64_t kLongestGroup = 8'000'000;
  static constexpr std::size_t kLargestTrace = 8 << 20;

  struct TooLong {};
  struct alignas(64) Batch {
    std::vector<std::uint64_t> groups;
    GroupTrace trace;
    std::optional<Dependences> dependences;  // once it has been started
    bool is_whole = true;
  };
  struct alignas(64) Member {
    Member(const Job& job, const SliceNeeds& needs, int number)
        : dependences(job, {}), tracer(job, needs.stores, dependences, number) {}

    Dependences dependences;
    GroupTracer tracer;
  };

  void deal() {
    const std::uint64_t size = 1 + kBatchInstructions * queue_.surveyed() / queue_.instructions();
    // Long groups have long traces, so a round has fewer of them.
    const std::uint64_t share = kBatchesForAThread * kBatchInstructions * queue_.surveyed() / queue_.instructions();
    const std::uint64_t end = dealt_ + std::max<std::uint64_t>(2, share) * members_.size();
    for (Batch& batch : tracing_) {
      batch.groups.clear();
      for (; batch.groups.size() < size && dealt_ < end && queue_.at(dealt_); ++dealt_)
        batch.groups.push_back(*queue_.at(dealt_));
      batch.dependences.reset();
      batch.is_whole = batch.groups.empty();
    }
  }

  void trace(int number, Batch& batch) {
    if (batch.groups.empty()) return;
    std::unique_ptr<Member>& member = members_[number];
    if (member == nullptr) member = std::make_unique<Member>(crew_.job_of(number), needs_, number);
    const std::function<void(const GroupWalk&)> pause = [&](const GroupWalk& walk) {
      if (walk.instructions() > kLongestGroup || walk.longest() > longest_wave_ || batch.trace.bytes() > kLargestTrace)
        throw TooLong{};
    };
    batch.trace.clear();
    std::size_t whole_turns = 0;
    try {
      for (const std::uint64_t group : batch.groups) {
        member->tracer.run(group, batch.trace, pause);
        whole_turns = batch.trace.turns.size();
      }
      batch.is_whole = true;
    } catch (...) {  // which the survey will meet again, in its proper order
      batch.trace.turns.resize(whole_turns);
      has_failed_ = true;
    }
    batch.dependences.emplace(member->dependences);
  }

  // Returns whether every batch was whole.
  bool follow(const GroupSurvey::Found& found) {
    return std::ranges::all_of(traced_, [&](const Batch& batch) {
      if (batch.dependences) survey_.survey(batch.trace, *batch.dependences, found);
      return batch.is_whole;
    });
  }

  SliceNeeds& needs_;
  GroupSurvey& survey_;
  GroupQueue& queue_;
  std::uint64_t dealt_;  // the queue's position of the next group for a batch
  std::uint64_t longest_wave_;
  Crew crew_;
  std::vector<std::unique_ptr<Member>> members_;
  std::vector<Batch> tracing_;
  std::vector<Batch> traced_;
  std::atomic<bool> has_failed_ = false;
};

}  // namespace

void survey_in_rounds(const Job& job, SliceNeeds& needs, GroupSurvey& survey,
                      const std::function<std::optional<std::uint64_t>()>& next, const GroupSurvey::Found& found) {
  constexpr std::uint64_t kGroupsBetweenReports = 64;
  const int threads = needs.one_thread || !needs.buffers.empty() ? 1 : threads_for_a_slice(job, Mode::kFunctional);
  GroupQueue queue(next);
  const GroupSurvey::Found take = [&](const WorkProfile::Pattern& pattern) {
    found(pattern);
    queue.pop(pattern);
  };
  const auto report = [&] { job.report(queue.front().value_or(job.setup.group_count()), job.setup.group_count()); };
  // Each time that the threads fail, it goes on alone for twice as long.
  std::uint64_t patience = std::max<std::uint64_t>(1, job.options.worth_threads);
  for (std::uint64_t since = 0; queue.front();) {
    if (threads > 1 && queue.instructions() - since >= patience && !survey.dependences().has_stored()) {
      with_threads(job.options.threads, [&] { SurveyRounds(job, threads, needs, survey, queue).run(take, report); });
      since = queue.instructions();
      patience *= 2;
      continue;
    }
    take(survey.survey(*queue.front()));
    if (queue.surveyed() % kGroupsBetweenReports == 0) report();
  }
}

}  // namespace gcnsim::sim
