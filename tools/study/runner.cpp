#include "tools/study/runner.h"

#include <fmt/format.h>

#include <utility>

#include "frontend/support/limits.h"
#include "tools/experiment/engine.h"
#include "tools/study/journal.h"
#include "tools/study/varied_names.h"
#include "tools/text/text.h"

namespace gcnsim::tools {
namespace {

class StudyRunner {
 public:
  StudyRunner(const Study& study, const StudyInputs& inputs, const StudyOutput& output, const StudyOptions& options)
      : study_(study),
        inputs_(inputs),
        options_(options),
        journal_(output.parts_folder(), inputs.provenance.fingerprint, options.shard),
        study_notes_(note_unmentioned_macros(study, inputs)) {
    const std::vector<bool> finished = output.finished_points();
    for (std::uint64_t turn = 0; turn < study.size(); ++turn)
      if (const std::uint64_t index = study.point_in_turn(turn); !finished[index] && options.shard.holds(index))
        wanted_.push_back(index);
  }

  StudyWork run() {
    Engine engine({.jobs = options_.jobs.jobs,
                   .progress = [this](std::string_view, double share) { report(share); },
                   .memory_limit = options_.memory_limit});
    engine.evaluate(
        "", wanted_.size(), [this](std::size_t job) { return plan(study_.point(wanted_[job])); },
        [this](std::size_t job, Outcome outcome) { save(wanted_[job], std::move(outcome)); });
    journal_.flush();
    if (work_.points != wanted_.size())
      throw std::runtime_error(
          fmt::format("{} ran out of memory, even alone: more than the host allows, or than --memory ({})",
                      counted(wanted_.size() - work_.points, "point"), byte_size(options_.memory_limit)));
    return work_;
  }

 private:
  Point plan(const StudyPoint& point) const {
    const frontend::Request request = study_.spec(point).single();
    return {.request = request,
            .device = std::make_shared<sim::Device>(inputs_.unchecked_device(request)),
            .observation = {.profile = study_.profile && request.run.mode != sim::Mode::kFunctional},
            // Samples only long launches: a study compares small differences, and cannot rerun the close points later.
            .tuning = {.worth_sampling = sim::kWorthTiming}};
  }

  Row row_of(const StudyPoint& point, Outcome& outcome) const {
    const std::string& launch = study_.launches[point.launch].name;
    if (!outcome.observed) {
      const std::string kernel = outcome.build ? outcome.build->kernel.name : study_.spec(point).compile.kernel;
      return failed_row(launch, setting_cells(study_.settings(point)), kernel, outcome.failure);
    }
    auto& [run, profile, recording, other_profiles] = *outcome.observed;
    add_new_notes(run.launch_notes, study_notes_);
    return point_row(launch, setting_cells(study_.settings(point)), run, profile ? &*profile : nullptr);
  }

  void save(std::uint64_t index, Outcome outcome) {
    const StudyPoint point = study_.point(index);
    inputs_.require_unchanged(point.launch);
    const Row row = row_of(point, outcome);
    journal_.add(index, !outcome.observed, row_line(row));

    const std::scoped_lock lock(mutex_);
    ++work_.points;
    work_.notes.add(value_in(row.cells, "launch"), value_in(row.cells, "notes"));
    if (outcome.build) work_.compile_seconds += outcome.build->compile_seconds;
    if (outcome.observed) work_.simulate_seconds += outcome.observed->run.simulate_seconds;
    if (!outcome.observed && index < first_failed_) {
      first_failed_ = index;
      work_.first_failure = fmt::format("{}{}{}: {}", study_.launches[point.launch].name,
                                        study_.axes.empty() ? "" : " ", study_.label(point), outcome.failure);
    }
  }

  void report(double share) {
    constexpr double kSecondsBetweenReports = 0.05;
    const std::scoped_lock lock(mutex_);
    const double seconds = stopwatch_.seconds();
    if (seconds < next_report_ || share <= 0) return;
    next_report_ = seconds + kSecondsBetweenReports;
    options_.jobs.progress(fmt::format("{} of {} run", grouped(work_.points), counted(wanted_.size(), "point")), share);
  }

  const Study& study_;
  const StudyInputs& inputs_;
  const StudyOptions& options_;
  JournalWriter journal_;                    // locked before the finished points are read
  std::vector<frontend::Note> study_notes_;  // which every point carries
  std::vector<std::uint64_t> wanted_;        // the points to run, in their turns
  frontend::Stopwatch stopwatch_;

  std::mutex mutex_;  // for all below
  StudyWork work_;
  std::uint64_t first_failed_ = frontend::kMaxStudyPoints;
  double next_report_ = 0;
};

}  // namespace

StudyWork run_study(const Study& study, const StudyInputs& inputs, const StudyOutput& output,
                    const StudyOptions& options) {
  return output.is_merged() ? StudyWork() : StudyRunner(study, inputs, output, options).run();
}

}  // namespace gcnsim::tools
