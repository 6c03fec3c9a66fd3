#include "tools/tune/tuning.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <ranges>
#include <set>
#include <utility>

#include "frontend/support/strings.h"
#include "tools/analysis/contenders.h"
#include "tools/experiment/memory_gate.h"
#include "tools/text/text.h"
#include "tools/tune/search.h"

namespace gcnsim::tools {
namespace {

// No round depends on the number of threads, so that the answer does not either.
constexpr std::size_t kLeastTimedInARound = 4;
constexpr std::size_t kRoundsInASearch = 16;
constexpr std::size_t kExaminedForEachTimed = 4;
// A search gives up on a space in which nearly every point is unfit, or repeats another.
constexpr std::size_t kMostExaminedForEachTimed = 16;
constexpr std::size_t kMostFinalists = 5;

// Calls `work` with the points of a shard, a round at a time. Rounds grow, so that a mistake shows soon.
template <typename Work>
void in_rounds(std::uint64_t points, Shard shard, Work work) {
  constexpr std::size_t kLargestRound = 128;  // within what the engine keeps compiled
  std::size_t size = kLeastTimedInARound * kExaminedForEachTimed;
  for (std::uint64_t point = shard.number - 1; point < points; size = std::min(2 * size, kLargestRound)) {
    std::vector<std::uint64_t> round;
    for (; point < points && round.size() < size; point += shard.count) round.push_back(point);
    work(round);
  }
}

JobOptions within_memory(JobOptions jobs) {
  jobs.memory_limit = jobs.memory_limit.value_or(default_memory_limit());
  return jobs;
}

class Tuner {
 public:
  Tuner(const TuningProblem& problem, const JobOptions& jobs, const TuningOutput* output)
      : problem_(problem),
        study_(problem.study),
        jobs_(jobs),
        engine_(within_memory({.jobs = jobs.jobs,
                               .progress = [this](std::string_view, double) { report(); },
                               .memory_limit = jobs.memory_limit})),
        bench_(study_, engine_, output != nullptr ? &output->inputs() : nullptr,
               output != nullptr ? &output->files() : nullptr),
        trials_(bench_.trials()),
        judge_(study_, problem.rules, engine_, bench_) {}

  Tuning run() && {
    if (is_exhaustive()) {
      in_rounds(study_.size(), {}, [&](const std::vector<std::uint64_t>& round) { try_all(round); });
    } else {
      search();
    }
    if (!start_) refuse_as_nothing_runs();
    return conclude();
  }

 private:
  bool is_exhaustive() const { return study_.size() <= problem_.points; }
  std::uint64_t points_left() const { return problem_.points - bench_.simulated(); }

  void try_all(const std::vector<std::uint64_t>& points) {
    bench_.examine(points);
    bench_.time(points);
    take_stock();
  }

  void search() {
    Search search(study_, trials_, problem_.seed);
    const std::size_t round = std::max<std::size_t>(kLeastTimedInARound, problem_.points / kRoundsInASearch);
    // The last few points go to the best's neighbours, which show what each setting is worth.
    const std::uint64_t kept_back = std::min<std::uint64_t>(study_.axes.size(), problem_.points / 4);
    bench_.examine(std::array<std::uint64_t, 1>{0});
    while (points_left() != 0) {
      const bool is_ending = points_left() <= kept_back;
      if (is_ending && start_ && try_neighbours()) continue;
      const std::size_t count = std::min<std::uint64_t>(round, points_left() - (is_ending ? 0 : kept_back));
      const std::vector<std::uint64_t> fresh =
          search.to_examine(may_examine_more() ? kExaminedForEachTimed * count : 0);
      bench_.examine(fresh);
      std::vector<std::uint64_t> hopeful = search.to_time(count);
      // The starting point is timed whatever its prospects, and first, as it is often the slowest.
      if (is(0, Trial::State::kExamined)) {
        std::erase(hopeful, 0);
        hopeful.insert(hopeful.begin(), 0);
        hopeful.resize(std::min(hopeful.size(), count));
      }
      if (fresh.empty() && hopeful.empty() && !(start_ && try_neighbours())) break;
      try_all(hopeful);
    }
  }

  bool may_examine_more() const {
    std::set<std::string_view> distinct;
    for (const auto& [point, trial] : trials_) distinct.insert(trial.evidence.identity);
    const std::uint64_t points = std::max<std::uint64_t>(problem_.points, kLeastTimedInARound);
    return distinct.size() < kExaminedForEachTimed * points && trials_.size() < kMostExaminedForEachTimed * points;
  }

  // Tries one neighbour on each axis that has none timed, and the start's own value first. Returns false if none is
  // left.
  bool try_neighbours() {
    const std::vector<std::uint64_t> leaders = finalists();
    if (leaders.empty()) return false;
    std::vector<std::uint64_t> wanted;
    for (std::size_t axis = 0; axis < study_.axes.size() && wanted.size() < points_left(); ++axis) {
      std::vector<std::uint64_t> points = neighbours(study_, leaders.front(), axis);
      if (std::ranges::any_of(points, [&](std::uint64_t point) { return is(point, Trial::State::kTimed); })) continue;
      std::erase_if(
          points, [&](std::uint64_t point) { return trials_.contains(point) && !is(point, Trial::State::kExamined); });
      if (!points.empty()) wanted.push_back(points.front());
    }
    try_all(wanted);
    return !wanted.empty();
  }

  bool is(std::uint64_t point, Trial::State state) const {
    return trials_.contains(point) && trials_.at(point).state == state;
  }

  // Checks each new leader at once, or a wrong one would draw the rest of the search to its settings.
  void take_stock() {
    std::vector<std::uint64_t> ranked = ranking(trials_);
    if (ranked.empty() && !start_) return require_hope();
    if (!start_) judge_.start_with(start_.emplace(std::ranges::min(ranked)));
    // A point that was timed whole costs little to check.
    std::erase_if(ranked, [&](std::uint64_t point) { return trials_.at(point).is_estimate(); });
    judge_.judge(ranked);
    for (ranked = ranking(trials_); !ranked.empty() && !trials_.at(ranked.front()).is_checked;
         ranked = ranking(trials_))
      judge_.judge(std::span(ranked).first(1));

    const std::scoped_lock lock(mutex_);
    const std::uint64_t done = is_exhaustive() ? trials_.size() : bench_.simulated();
    const std::uint64_t all = std::min(problem_.points, study_.size());
    share_ = static_cast<double>(done) / static_cast<double>(all);
    activity_ = fmt::format("Tried {} of {} points", grouped(done), grouped(all));
    if (!ranked.empty()) activity_ += ", best so far " + duration(trials_.at(ranked.front()).seconds());
  }

  // If points from all over the space fail in the same words, their settings are not the cause.
  void require_hope() {
    constexpr std::size_t kEnoughToTell = 16;
    if (trials_.size() < kEnoughToTell || std::exchange(has_looked_around_, true)) return;
    bench_.examine(Search(study_, trials_, problem_.seed).to_examine(kEnoughToTell));
    const std::string& first = trials_.begin()->second.failure;
    const bool is_the_kernels_own_constraint =
        frontend::contains(first, "#error") || frontend::contains(first, "static assertion");
    if (!is_the_kernels_own_constraint &&
        std::ranges::all_of(trials_, [&](const auto& entry) { return entry.second.failure == first; }))
      refuse_as_nothing_runs();
  }

  [[noreturn]] void refuse_as_nothing_runs() const {
    const auto& [point, trial] = *trials_.begin();
    const std::string message =
        fmt::format("none of the {} tried runs. The first, {}, fails with:\n{}", counted(trials_.size(), "point"),
                    study_.label(study_.point(point)), trial.failure);
    if (trial.state == Trial::State::kFaulted) throw Fault(message);
    throw InputError(message);
  }

  std::vector<std::uint64_t> nearest_the_best() const {
    std::vector<std::uint64_t> points;
    std::set<std::string> identities;
    for (const std::uint64_t point : ranking(trials_)) {
      const Trial& trial = trials_.at(point);
      if (points.size() == kMostFinalists) break;
      if (!points.empty() && trial.seconds() > (1 + kModelError) * trials_.at(points.front()).seconds()) break;
      if (identities.insert(trial.evidence.identity).second) points.push_back(point);
    }
    return points;
  }

  // Checks and measures the fastest points, until that no longer changes which they are.
  std::vector<std::uint64_t> finalists() {
    for (;;) {
      const std::vector<std::uint64_t> points = nearest_the_best();
      std::vector<std::uint64_t> coarse = points;
      std::erase_if(coarse, [&](std::uint64_t point) {
        return !trials_.at(point).is_estimate() || trials_.at(point).is_measured_closely;
      });
      runs_.merge(bench_.measure_closely(coarse));
      if (!coarse.empty()) continue;
      if (std::ranges::all_of(points, [&](std::uint64_t point) { return trials_.at(point).is_checked; })) return points;
      judge_.judge(points);
    }
  }

  Tuning::Effect effect_of(std::size_t axis) const {
    for (const std::uint64_t base : ranking(trials_)) {
      Tuning::Effect effect{axis, base, neighbours(study_, base, axis)};
      std::erase_if(effect.points, [&](std::uint64_t point) { return !is(point, Trial::State::kTimed); });
      for (const std::uint64_t point : effect.points)
        effect.worst = std::max(effect.worst, trials_.at(point).seconds() / trials_.at(base).seconds());
      if (!effect.points.empty()) return effect;
    }
    return {axis};
  }

  const frontend::RunResult& run_of(std::uint64_t point) {
    if (!runs_.contains(point)) runs_.merge(bench_.measure_closely({&point, 1}));
    if (!runs_.contains(point)) throw Fault(study_.label(study_.point(point)) + ": " + trials_.at(point).failure);
    return runs_.at(point);
  }

  Tuning conclude() {
    Tuning tuning{.problem = problem_, .start = *start_, .start_run = run_of(*start_), .short_list = finalists()};
    if (tuning.short_list.empty())
      throw InputError(fmt::format("no point is right. The first, {}, has the {}", study_.label(study_.point(*start_)),
                                   trials_.at(*start_).failure));
    tuning.best = tuning.short_list.front();
    tuning.best_run = run_of(tuning.best);
    for (std::size_t axis = 0; axis < study_.axes.size(); ++axis)
      if (study_.axes[axis].values.size() > 1) tuning.effects.push_back(effect_of(axis));
    std::ranges::stable_sort(tuning.effects, std::greater(), &Tuning::Effect::worst);
    tuning.notes = tuning.best_run.notes();
    add_new_notes(tuning.notes, judge_.notes());
    tuning.examined = trials_.size();
    tuning.simulated = bench_.simulated();
    tuning.reused = bench_.reused();
    tuning.trials = std::move(trials_);
    std::erase_if(tuning.trials, [](const auto& entry) { return entry.second.state == Trial::State::kExamined; });
    return tuning;
  }

  void report() {
    const std::scoped_lock lock(mutex_);
    jobs_.progress(activity_, share_);
  }

  const TuningProblem& problem_;
  const Study& study_;
  const JobOptions& jobs_;
  Engine engine_;
  TrialBench bench_;
  Trials& trials_;
  Judge judge_;
  std::optional<std::uint64_t> start_;
  bool has_looked_around_ = false;
  std::map<std::uint64_t, frontend::RunResult> runs_;  // of the points that were measured closely

  std::mutex mutex_;  // for all below
  std::string activity_ = "Trying the first points";
  double share_ = 0;
};

void check_problem(const TuningProblem& problem) {
  const Study& study = problem.study;
  if (study.launches.size() != 1) throw InputError("a search takes one launch, and this study has several");
  if (study.axes.empty())
    throw InputError("there is nothing to search; add values to try, as in --vary defines.TILE=2,4,8");
  const auto has_functional = [](const Axis& axis) {
    return axis.key == "mode" && std::ranges::count(axis.values, "functional") != 0;
  };
  if (study.launches.front().spec.run.mode == sim::Mode::kFunctional || std::ranges::any_of(study.axes, has_functional))
    throw InputError("a functional run keeps no time, so it cannot be tuned");
  if (!study.launches.front().spec.run.with.empty())
    throw InputError("a search judges one launch alone; to compare settings beside another, use a sweep or a study");
}

}  // namespace

std::vector<std::uint64_t> Tuning::listed_points() const {
  std::vector<std::uint64_t> points{start};
  for (const auto& [point, trial] : trials)
    if (point != start) points.push_back(point);
  return points;
}

Tuning tune(const TuningProblem& problem, const JobOptions& jobs, const TuningOutput* output) {
  check_problem(problem);
  Tuning tuning = Tuner(problem, jobs, output).run();
  if (output != nullptr) output->save(tuning);
  return tuning;
}

void time_shard(const TuningProblem& problem, const JobOptions& jobs, const TuningOutput& output, Shard shard) {
  check_problem(problem);
  double share = 0;
  Engine engine(within_memory(
      {.jobs = jobs.jobs, .progress = [&](std::string_view, double) { jobs.progress("Timing", share); }}));
  TrialBench bench(problem.study, engine, &output.inputs(), &output.files(), shard);
  in_rounds(problem.study.size(), shard, [&](const std::vector<std::uint64_t>& round) {
    bench.examine(round);
    bench.time(round);
    share = static_cast<double>(round.back()) / static_cast<double>(problem.study.size());
  });
}

}  // namespace gcnsim::tools
