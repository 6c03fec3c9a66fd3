#include "sim/gpu/overlap.h"

#include <algorithm>
#include <list>

#include "sim/gpu/ready_job.h"
#include "sim/modes/timed_run.h"

namespace gcnsim::sim {

struct Overlap::State {
  struct Member {
    Member(Gpu& gpu, const Launch& launch, RunOptions given, Gpu::Scratch& own)
        : options(std::move(given)), scratch(own), ready(gpu, launch, options, own) {}

    RunOptions options;
    Gpu::Scratch& scratch;
    ReadyJob ready;
    std::size_t number = 0;
    TimedLaunch* timed = nullptr;  // null while it waits for its turn
    Cycle start = 0;
  };

  State(Gpu& device, EventObserver* events)
      : gpu(device), start(gpu.next_start()), l2(gpu.take_l2()), run(std::in_place, gpu.device(), *l2, start, events) {}

  Gpu::Scratch& free_scratch() {
    for (Gpu::Scratch& scratch : gpu.overlap_scratch_)
      if (std::ranges::none_of(members, [&](const Member& member) { return &member.scratch == &scratch; }))
        return scratch;
    return gpu.overlap_scratch_.emplace_back();
  }

  // A runtime gives all cooperative launches one queue, since two that each had part of the device would never end.
  void start_those_that_may() {
    bool is_queue_taken = false;
    for (Member& member : members) {
      const Job& job = member.ready.job();
      const bool must_wait = job.launch.is_cooperative && std::exchange(is_queue_taken, true);
      if (member.timed == nullptr && !must_wait)
        member.timed = &run->add(job, start + member.start, gpu.issue_tables_->of(gpu.device(), job.launch.program));
    }
  }

  void report_progress() const {
    std::uint64_t finished = 0;
    std::uint64_t groups = 0;
    for (const Member& member : members) {
      finished += member.timed != nullptr ? member.timed->queue().finished_groups : 0;
      groups += member.ready.job().setup.group_count();
    }
    members.front().ready.job().report(ended_groups + finished, ended_groups + groups);
  }

  std::vector<Ended> take_ended() {
    std::vector<Ended> ended;
    std::erase_if(members, [&](const Member& member) {
      TimedLaunch* timed = member.timed;
      if (timed == nullptr || !timed->done()) return false;
      ended.push_back({member.number, timed->reached(run->now()) - start, timed->statistics(run->now()),
                       timed->run_ahead().first_overrun()});
      ended_groups += timed->queue().finished_groups;
      run->remove(*timed);
      return true;
    });
    start_those_that_may();
    return ended;
  }

  Gpu& gpu;
  Cycle start;
  std::unique_ptr<L2Cache> l2;
  std::list<Member> members;
  std::optional<TimedRun> run;
  std::size_t added = 0;
  std::uint64_t ended_groups = 0;
};

Overlap::Overlap(Gpu& gpu, EventObserver* events) {
  const isa::HostFloatMode callers;
  state_ = std::make_unique<State>(gpu, events);
}

// Launches that are abandoned take the L2 with them, as under Gpu::run().
Overlap::~Overlap() {
  const isa::HostFloatMode callers;
  Gpu& gpu = state_->gpu;
  gpu.clock_ = state_->run->now();
  state_->run.reset();
  if (is_empty()) gpu.return_l2(std::move(state_->l2));
  state_.reset();
}

std::size_t Overlap::add(const Launch& launch, const RunOptions& options, Cycle start) {
  const isa::HostFloatMode callers;
  RunOptions timed = options;
  timed.mode = Mode::kTimed;
  State::Member& member = state_->members.emplace_back(state_->gpu, launch, std::move(timed), state_->free_scratch());
  member.number = state_->added++;
  member.start = start;
  // The host may have changed pinned memory since the launches before this one read it.
  state_->l2->drop_host_lines();
  state_->start_those_that_may();
  return member.number;
}

bool Overlap::is_empty() const { return state_->members.empty(); }
Cycle Overlap::now() const { return state_->run->now() - state_->start; }
bool Overlap::is_at_standstill() const { return state_->run->is_at_standstill(); }

std::vector<Overlap::Ended> Overlap::run_until(Cycle limit) {
  const isa::HostFloatMode callers;
  for (;;) {
    state_->run->resume(state_->start + limit);
    state_->report_progress();
    std::vector<Ended> ended = state_->take_ended();
    if (!ended.empty() || is_at_standstill() || now() > limit) return ended;
  }
}

void Overlap::report_standstill() {
  const isa::HostFloatMode callers;
  state_->run->report_standstill();
}

std::optional<std::size_t> Overlap::culprit() const {
  const TimedLaunch* culprit = state_->run->culprit();
  const auto member = std::ranges::find(state_->members, culprit, &State::Member::timed);
  return culprit != nullptr && member != state_->members.end() ? std::optional(member->number) : std::nullopt;
}

}  // namespace gcnsim::sim
