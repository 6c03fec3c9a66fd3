#include "sim/sampling/group_survey.h"

#include <bit>
#include <numeric>

#include "sim/hang/watchdog.h"

namespace gcnsim::sim {
namespace {

// Watches a long group for a hang, as if it were alone on the device.
class GroupWatchdog {
 public:
  GroupWatchdog(const Job& job, std::uint64_t group)
      : alone_(job.setup.only({group})), job_(job.part(alone_, job.device)), watchdog_(job_) {}

  void look_at(const GroupWalk& walk) {
    // Every instruction takes at least a turn, so a timed run would have reached the limit too.
    const Cycle now = static_cast<Cycle>(walk.longest()) * job_.device.cu_simds;
    if (now > watchdog_.max_cycles()) watchdog_.give_up(residents(walk, now));
    if (watchdog_.is_due(walk.instructions(), 0)) watchdog_.examine(residents(walk, now));
  }

 private:
  static Residents residents(const GroupWalk& walk, Cycle now) {
    ResidentGroup group;
    for (const GroupWalk::Wave& wave : walk.waves()) {
      if (wave.state != GroupWalk::State::kEnded) group.push_back({wave.context, wave.context->wave.next});
    }
    return {.groups = {group}, .now = now};
  }

  WaveSetup alone_;
  Job job_;
  Watchdog watchdog_;
};

}  // namespace

GroupSurvey::GroupSurvey(const Job& job, SliceNeeds& needs, WorkProfile& profile)
    : job_(job), needs_(needs), profile_(profile), dependences_(job, needs.buffers), meter_(job) {
  slice();
}

void GroupSurvey::slice() {
  tracer_.emplace(job_, needs_.stores, dependences_, 0);
  if (const isa::Instruction* instruction = sliced().slice().reads_the_hardware())
    throw Dependences::GroupsCommunicate{instruction->offset};
}

WorkProfile::Pattern GroupSurvey::survey(std::uint64_t group) {
  for (;;) {
    try {
      return walk(group);
    } catch (const Dependences::MissingStores& missing) {
      needs_.stores.insert(missing.stores.begin(), missing.stores.end());
      // Earlier groups did not read these stores, so their results still hold unless memory has changed.
      if (dependences_.has_stored() || !needs_.buffers.empty()) throw StartAgain{};
      slice();
    } catch (const Dependences::BufferNeedsWatching& needed) {
      needs_.buffers.insert(needed.buffer);
      throw StartAgain{};
    }
  }
}

void GroupSurvey::survey(const GroupTrace& trace, const Dependences& dependences, const Found& found) try {
  dependences_.absorb(dependences);
  follow(trace, found);
} catch (const Dependences::BufferNeedsWatching& needed) {
  needs_.buffers.insert(needed.buffer);
  throw StartAgain{};
}

WorkProfile::Pattern GroupSurvey::walk(std::uint64_t group) {
  constexpr std::uint64_t kBetweenLooks = 1 << 18;
  const Job& job = sliced().job();
  std::optional<GroupWatchdog> watch;
  std::uint64_t next_look = kBetweenLooks;
  trace_.clear();
  tracer_->run(group, trace_, [&](const GroupWalk& walk) {
    follow(trace_, {});
    trace_.clear();
    if (walk.instructions() < next_look) return;
    next_look = walk.instructions() + kBetweenLooks;
    if (!watch) watch.emplace(job, group);
    watch->look_at(walk);
    job.report(profile_.groups(), job.setup.group_count());
  });
  WorkProfile::Pattern pattern;
  follow(trace_, [&](const WorkProfile::Pattern& found) { pattern = found; });
  return pattern;
}

void GroupSurvey::follow(const GroupTrace& trace, const Found& found) {
  std::span<const Line> lines = trace.lines;
  std::size_t followed = 0;
  for (const GroupTrace::Turn& turn : trace.turns) {
    if (turn.starts != 0) start_group(turn.starts);
    for (; followed < turn.accesses; ++followed) {
      const auto [task, cost, count] = trace.accesses[followed];
      meter_.measure(cost, lines.first(count), recorders_[task].load());
      recorders_[task].add_lines(count);
      // Scalar loads stay out of the signature, because each launch has its arguments at a different address.
      if (isa::is_vector_memory(cost))
        sign(signature_, std::accumulate(lines.begin(), lines.begin() + count, std::uint64_t{0}));
      lines = lines.subspan(count);
    }
    recorders_[turn.task].load().add(turn.load);
    recorders_[turn.task].end_turn(turn.figures);
    if (turn.ends_group) found(end_group());
  }
}

void GroupSurvey::start_group(WaveMask waves) {
  const bool is_one_task = tracer_->has_barrier();
  task_count_ = is_one_task ? 1 : std::popcount(waves);
  for (std::size_t task = 0; task < task_count_; ++task) recorders_[task].start(is_one_task ? waves : 1U << task);
  meter_.start_group();
}

WorkProfile::Pattern GroupSurvey::end_group() {
  for (std::size_t task = 0; task < task_count_; ++task) recorders_[task].classify(profile_, tasks_[task]);
  return profile_.add_pattern(std::span(tasks_).first(task_count_));
}

}  // namespace gcnsim::sim
