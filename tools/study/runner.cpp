#include "tools/study/runner.h"

#include <fmt/format.h>

#include <utility>

#include "frontend/support/limits.h"
#include "tools/analysis/observed_run.h"
#include "tools/study/build_cache.h"
#include "tools/study/journal.h"
#include "tools/study/varied_names.h"
#include "tools/views/text.h"

namespace gcnsim::tools {
namespace {

class StudyRunner {
 public:
  StudyRunner(const Study& study, const StudyInputs& inputs, const StudyOutput& output, const StudyOptions& options)
      : study_(study),
        inputs_(inputs),
        options_(options),
        journal_(output.parts_folder(), inputs.provenance.fingerprint, options.shard),
        finished_(output.finished_points()),
        gate_(options.memory_limit),
        study_notes_(note_unmentioned_macros(study, inputs)) {
    for (std::uint64_t index = 0; index < finished_.size(); ++index) points_to_run_ += is_wanted(index) ? 1 : 0;
  }

  StudyWork run() {
    in_parallel({.jobs = options_.jobs.jobs}, "", study_.size(), [&](std::size_t turn, const JobReport&) {
      if (const std::uint64_t index = study_.point_in_turn(turn); is_wanted(index)) run_point(index);
    });
    journal_.flush();
    if (work_.points != points_to_run_)
      throw std::runtime_error(
          fmt::format("{} ran out of memory, even alone: more than the host allows, or than --memory ({})",
                      counted(points_to_run_ - work_.points, "point"), byte_size(options_.memory_limit)));
    return work_;
  }

 private:
  struct Outcome {
    Row row;
    std::string failure;
    double compile_seconds = 0;
    double simulate_seconds = 0;
  };

  bool is_wanted(std::uint64_t index) const { return !finished_[index] && options_.shard.holds(index); }

  void run_point(std::uint64_t index) {
    const StudyPoint point = study_.point(index);
    double share = 0;
    Outcome outcome;
    const bool had_memory = gate_.run([&](const MemoryGate::Checkpoint& check_memory) {
      outcome = outcome_of(point, [&](double done) {
        check_memory();
        advance(done - std::exchange(share, done));
      });
    });
    if (had_memory) save(index, point, outcome);
    advance(1 - share);
  }

  Outcome outcome_of(const StudyPoint& point, const JobReport& report) {
    const frontend::LaunchSpec spec = study_.spec(point);
    const std::string& launch = study_.launches[point.launch].name;
    std::string kernel = spec.kernel;
    Outcome outcome;
    outcome.failure = failure_of([&] {
      const sim::Device device = inputs_.unchecked_device(spec);
      const frontend::Build build = builds_.build(spec, *device.target);
      kernel = build.kernel.name;
      outcome.compile_seconds = build.compile_seconds;
      if (!build.meets_budget()) throw frontend::BudgetError(build.budget_failure());
      const frontend::Stopwatch simulating;
      // Points are compared by small differences, and none can wait to learn which those are.
      sim::RunOptions options = reporting_to(report);
      options.worth_sampling = sim::kWorthTiming;
      auto [run, profile, recording] =
          observe_launch(spec, build, device, {.profile = study_.profile && spec.mode != sim::Mode::kFunctional},
                         single_reservation(spec), options);
      // With making and freeing the device and its buffers, which are much of a small point.
      outcome.simulate_seconds = run.simulate_seconds = simulating.seconds();
      add_new_notes(run.launch_notes, study_notes_);
      outcome.row = point_row(launch, settings_of(point), run, profile ? &*profile : nullptr);
    });
    if (!outcome.failure.empty()) outcome.row = failed_row(launch, settings_of(point), kernel, outcome.failure);
    return outcome;
  }

  Cells settings_of(const StudyPoint& point) const {
    Cells cells;
    for (std::size_t axis = 0; axis < study_.axes.size(); ++axis)
      cells.push_back({inputs_.provenance.varied[axis], study_.axes[axis].cells[point.choices[axis]]});
    return cells;
  }

  std::string label_of(const StudyPoint& point) const {
    std::string label = study_.launches[point.launch].name;
    for (std::size_t axis = 0; axis < study_.axes.size(); ++axis)
      label += fmt::format(" {}={}", study_.axes[axis].key, study_.axes[axis].values[point.choices[axis]]);
    return label;
  }

  void save(std::uint64_t index, const StudyPoint& point, const Outcome& outcome) {
    inputs_.require_unchanged(point.launch);
    const bool failed = !outcome.failure.empty();
    journal_.add(index, failed, row_line(outcome.row));

    const std::scoped_lock lock(mutex_);
    ++work_.points;
    work_.notes.add(value_in(outcome.row.cells, "launch"), value_in(outcome.row.cells, "notes"));
    work_.compile_seconds += outcome.compile_seconds;
    work_.simulate_seconds += outcome.simulate_seconds;
    if (failed && index < first_failed_) {
      first_failed_ = index;
      work_.first_failure = label_of(point) + ": " + outcome.failure;
    }
  }

  void advance(double points) {
    constexpr double kSecondsBetweenReports = 0.05;
    const std::scoped_lock lock(mutex_);
    points_run_ += points;
    const double seconds = stopwatch_.seconds();
    if (seconds < next_report_ || points_run_ <= 0) return;
    next_report_ = seconds + kSecondsBetweenReports;
    const double share = points_run_ / static_cast<double>(points_to_run_);
    options_.jobs.progress(fmt::format("{} of {} run", grouped(work_.points), counted(points_to_run_, "point")), share);
  }

  const Study& study_;
  const StudyInputs& inputs_;
  const StudyOptions& options_;
  JournalWriter journal_;  // locked before the finished points are read
  std::vector<bool> finished_;
  std::uint64_t points_to_run_ = 0;
  MemoryGate gate_;
  std::vector<frontend::Note> study_notes_;  // which every point carries
  BuildCache builds_;
  frontend::Stopwatch stopwatch_;

  std::mutex mutex_;  // for all below
  StudyWork work_;
  std::uint64_t first_failed_ = frontend::kMaxStudyPoints;
  double points_run_ = 0;  // with the shares of those under way
  double next_report_ = 0;
};

}  // namespace

StudyWork run_study(const Study& study, const StudyInputs& inputs, const StudyOutput& output,
                    const StudyOptions& options) {
  return output.is_merged() ? StudyWork() : StudyRunner(study, inputs, output, options).run();
}

}  // namespace gcnsim::tools
