#include "sim/sampling/measurement.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "sim/modes/thread_plan.h"
#include "sim/sampling/group_walk.h"

namespace gcnsim::sim {
namespace {

// Limits on a span's host work, in units of one simulated instruction. Fewer waves are thus timed for more cycles.
constexpr double kLeastEffort = 100e3;
constexpr double kMostEffort = 1.5e6;
// The least and the most of the launch that a span on a full device covers.
constexpr double kFairShare = 0.005;
constexpr double kAffordableShare = 0.02;
constexpr double kLeastCycles = 4096;
// A span is at least this part of the run so far, so a run that finds no steady state uses ever longer spans.
constexpr double kSpansInARun = 40;

constexpr double kEffortBetweenLooks = 20e3;
constexpr double kCoastingEffort = 500e3;

double effort_of(const Statistics& statistics, const Device& device) {
  return static_cast<double>(host_effort(statistics, device));
}

RunOptions observed_by(RunOptions options, Observer* observer) {
  options.observer = observer;
  return options;
}

}  // namespace

Measurement::Measurement(const Job& sliced, Blocks& blocks, LaunchProgress progress, double backlog, L2Cache& l2,
                         Cycle start, Observer* observer, int threads)
    : options_(observed_by(sliced.options, observer)),
      job_{sliced.device, sliced.launch, options_, sliced.setup, sliced.machine},
      start_(start),
      crew_(threads > 1 ? std::make_unique<Crew>(job_, threads, members_for_timing(job_.device, threads),
                                                 std::set<const isa::Buffer*>())
                        : nullptr),
      run_(job_, l2, start, {}, crew_.get()),
      progress_(std::move(progress)),
      totals_(progress_.empty_totals()),
      backlog_(backlog) {
  l2.settle();
  progress_.restart_clock();
  run_.dispatcher().report_to(*this);
  wind_forward(blocks);
  // Waves stop at the ends of blocks, a little before or past their targets, so update the model.
  progress_.follow_all(0, position_, totals_);
}

void Measurement::wind_forward(Blocks& blocks) {
  const std::vector<LaunchProgress::Task> tasks = progress_.tasks();
  const Dispatcher::Midway midway = progress_.midway(tasks);
  auto task = tasks.begin();
  run_.dispatcher().start_from(midway, [&](std::size_t resident, std::span<Wavefront* const> waves) {
    const Dispatcher::Midway::Group& group = midway.groups[resident];
    GroupWalk walk(blocks, job_.setup);
    GroupWalk::Visitor mover;
    for (Wavefront* wave : waves) walk.add(wave->context);
    for (; task != tasks.end() && task->group == group.position; ++task) {
      const auto target = static_cast<std::uint64_t>(task->position());
      if (std::popcount(task->members) == std::ssize(waves)) {
        for (bool goes_on = true; goes_on && walk.running() != 0;) goes_on = walk.take_turns(mover, target);
        // A timed run may have ended a wave earlier than the walk does.
        while ((walk.running() & ~group.waves) != 0) walk.take_turns(mover);
        continue;
      }
      const int index = std::countr_zero(task->members);
      const std::uint64_t limit = walk.instructions() + target;
      for (bool goes_on = true; goes_on && has_wave(walk.running(), index);)
        goes_on = walk.take_turn(index, mover, limit);
    }
    Members& members = enrol(group.position, waves);
    for (int index = 0; index < std::ssize(waves); ++index) {
      members.executed[index] = waves[index]->executed = walk.waves()[index].instructions;
      waves[index]->priority = static_cast<std::int8_t>(walk.waves()[index].priority);
      if (!has_wave(group.waves, index)) members.waves[index] = nullptr;
    }
    waves.front()->launch->job.machine.float_mode.use({});
    return walk.running();
  });
}

Measurement::Members& Measurement::enrol(std::uint64_t group, std::span<Wavefront* const> waves) {
  Members& members = members_[group];
  std::ranges::copy(waves, members.waves.begin());
  return members;
}

double Measurement::position_of(const LaunchProgress::Task& task) {
  if (latest_.second == nullptr || latest_.first != task.group) {
    const auto found = members_.find(task.group);
    // During fast-forwarding, some resident groups are not yet enrolled.
    if (found == members_.end()) return task.position();
    latest_ = {task.group, &found->second};
  }
  std::uint64_t issued = 0;
  for (unsigned left = task.members; left != 0; left &= left - 1) {
    const int index = std::countr_zero(left);
    const Wavefront* wave = latest_.second->waves[index];
    issued += wave != nullptr ? wave->executed - wave->executed_ahead : latest_.second->executed[index];
  }
  return static_cast<double>(issued);
}

void Measurement::placed(std::span<Wavefront* const> group, Cycle time) {
  job_.machine.float_mode.use({});
  if (!is_coasting_) progress_.follow(group.front()->id.cu, static_cast<double>(time - start_), position_, totals_);
  enrol(progress_.place_group(), group);
}

void Measurement::freed(const Wavefront& wave, Cycle time) {
  job_.machine.float_mode.use({});
  const std::uint64_t group = wave.group->position;
  if (is_coasting_) {
    progress_.catch_up(wave.id.cu, group, position_, totals_);
  } else {
    progress_.follow(wave.id.cu, static_cast<double>(time - start_), position_, totals_);
  }
  if (!progress_.free_wave(wave.id.cu, group, wave.context.index_in_group)) throw PathsDiffer{};
  Members& members = members_.at(group);
  members.waves[wave.context.index_in_group] = nullptr;
  members.executed[wave.context.index_in_group] = wave.executed;
  if (wave.group->resident == 1) {
    members_.erase(group);
    latest_ = {};
  }
}

double Measurement::backlog() const {
  double sum = 0;
  double longest = 0;
  int waves = 0;
  int unanswered = 0;
  for (const auto& [group, members] : members_) {
    for (const Wavefront* wave : members.waves) {
      if (wave == nullptr) continue;
      const auto wait = static_cast<double>(std::max<Cycle>(0, wave->vm.latest_known().time - run_.now()));
      longest = std::max(longest, wait);
      sum += wave->vm.has_unanswered() ? 0 : wait;
      unanswered += wave->vm.has_unanswered() ? 1 : 0;
      ++waves;
    }
  }
  // Accesses finish evenly between now and the end of the queue, so the queue is twice the mean wait. Those that
  // L2 has yet to answer are at its end.
  return 2 * (sum + unanswered * longest) / std::max(1, waves);
}

void Measurement::run_span(double care, const Report& report, double least_instructions) {
  is_coasting_ = false;
  const double effort_before = marks_.empty() ? 0 : effort_of(marks_.back().counts.statistics, job_.device);
  const double instructions_before = totals_.instructions;
  const double cycles_before = totals_.cycles;
  const double fair = std::min(kMostEffort, kFairShare * progress_.profile().effort(job_.device)) *
                      (progress_.placed_groups() == 0 ? 1 : progress_.fullness());
  const double least_effort =
      std::max(care * std::max(kLeastEffort, fair), (effort_before - coasted_effort_) / kSpansInARun);
  Statistics statistics;
  double effort = 0;
  // A device that mostly waits changes slowly, so it is checked less often.
  for (int pauses = 1; !run_.done();) {
    for (int pause = 0; pause < pauses && !run_.done(); ++pause) run_.resume();
    statistics = run_.statistics();
    progress_.follow_all(static_cast<double>(statistics.cycles), position_, totals_);
    report(totals_.instructions);
    const double earlier = std::exchange(effort, effort_of(statistics, job_.device) - effort_before);
    if (effort - earlier < kEffortBetweenLooks) ++pauses;
    if (effort < least_effort || totals_.cycles - cycles_before < std::max(kLeastCycles, backlog_)) continue;
    if (spans_ != 0 && totals_.instructions - instructions_before < least_instructions) continue;
    const double grain = progress_.grain(kAffordableShare * progress_.profile().instructions());
    if (effort >= care * kMostEffort || totals_.instructions - instructions_before >= care * grain) break;
  }
  mark(statistics);
}

void Measurement::coast(const Report& report) {
  constexpr int kPausesBetweenLooks = 4;
  is_coasting_ = true;
  const double effort_before = marks_.empty() ? 0 : effort_of(marks_.back().counts.statistics, job_.device);
  Statistics statistics;
  do {
    for (int pause = 0; pause < kPausesBetweenLooks && !run_.done(); ++pause) run_.resume();
    statistics = run_.statistics();
    coasted_effort_ = effort_of(statistics, job_.device);
  } while (!run_.done() && coasted_effort_ - effort_before < kCoastingEffort);
  progress_.follow_all(static_cast<double>(statistics.cycles), position_, totals_);
  report(totals_.instructions);
  spans_ = 0;
  mark(statistics);
}

void Measurement::mark(const Statistics& statistics) {
  const Statistics before = marks_.empty() ? Statistics{} : marks_.back().counts.statistics;
  const auto cycles = static_cast<double>(statistics.cycles - before.cycles);
  const Cycle wave_cycles = std::reduce(statistics.stalls.begin(), statistics.stalls.end()) -
                            std::reduce(before.stalls.begin(), before.stalls.end());
  residency_.push_back({cycles, static_cast<double>(wave_cycles) / std::max(1.0, cycles)});

  backlog_ = backlog();
  marks_.push_back({progress_, totals_, {statistics, run_.tallies()}, backlog_});
  if (marks_.size() > kMarks) marks_.pop_front();
  if (spans_++ == 0) {
    forget_the_past();
  } else if (std::has_single_bit(++remembered_)) {
    early_marks_.push_back(marks_.back());
  }
  if (early_marks_.size() > 2) early_marks_.pop_front();
}

}  // namespace gcnsim::sim
