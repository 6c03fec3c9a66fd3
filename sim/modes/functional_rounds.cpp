#include "sim/modes/functional_rounds.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <thread>

#include "sim/modes/functional_run.h"
#include "sim/threads/crew.h"

namespace gcnsim::sim {
namespace {

// What each thread gets of a round. More would waste less at the round's end, and keep more for undoing it.
constexpr std::uint64_t kRoundInstructions = 1'000'000;
constexpr std::uint64_t kLeastRoundGroups = 16;

class Rounds {
 public:
  Rounds(const Job& job, ThreadPlan plan)
      : job_(job),
        crew_(job, plan.threads, plan.threads, std::move(plan.watched)),
        group_instructions_(plan.group_instructions) {
    for (int thread = 0; thread < crew_.size(); ++thread)
      runs_.emplace_back(crew_.job_of(thread), 0).keep_groups_apart(thread);
  }

  Statistics run() {
    Statistics kept;
    try {
      while (end_ < job_.setup.group_count()) {
        run_round();
        kept = {};
        for (const FunctionalRun& run : runs_) kept += run.statistics();
        group_instructions_ = kept.instructions / end_;
      }
    } catch (const isa::NeedsOneThread&) {
      return kept;
    }
    return kept;
  }

 private:
  void run_round() {
    const std::uint64_t share = std::max(kLeastRoundGroups, kRoundInstructions / (group_instructions_ + 1));
    const std::uint64_t left = job_.setup.group_count() - end_;
    next_ = end_;
    end_ += left < 2 * share * crew_.size() ? left : share * crew_.size();
    isa::AddressSpace::Trial trial(job_.machine.memory);
    crew_.run(Crew::Manner::kSideBySide, [&](int thread) {
      try {
        work(runs_[thread]);
      } catch (...) {
        has_failed_ = true;
        throw;
      }
    });
    crew_.require_no_clash();
    trial.keep();
    job_.report(end_, job_.setup.group_count());
  }

  // Takes ever shorter runs of groups, so that threads share few pages, and still end together.
  void work(FunctionalRun& run) {
    for (std::uint64_t first = next_; first < end_ && !has_failed_; first = next_) {
      const std::uint64_t end = first + std::max<std::uint64_t>(1, (end_ - first) / (2 * runs_.size()));
      if (!next_.compare_exchange_weak(first, end)) continue;
      for (run.take_groups(first, end); !run.done() && !has_failed_;) {
        run.resume();
        if (std::this_thread::get_id() == caller_) job_.report(first, job_.setup.group_count());
      }
    }
  }

  const Job& job_;
  Crew crew_;
  std::deque<FunctionalRun> runs_;  // by thread
  std::uint64_t group_instructions_;
  std::atomic<std::uint64_t> next_ = 0;
  std::uint64_t end_ = 0;  // of the round
  std::atomic<bool> has_failed_ = false;
  std::thread::id caller_ = std::this_thread::get_id();
};

}  // namespace

Statistics run_in_rounds(const Job& job, ThreadPlan plan) { return Rounds(job, std::move(plan)).run(); }

}  // namespace gcnsim::sim
