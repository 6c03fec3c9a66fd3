#pragma once

#include <deque>
#include <optional>
#include <unordered_map>

#include "sim/modes/timed_run.h"
#include "sim/sampling/blocks.h"
#include "sim/sampling/counter_totals.h"
#include "sim/sampling/launch_progress.h"

namespace gcnsim::sim {

// Times a launch from any point of its progress, span by span, with every resident wave in place, and records speeds.
class Measurement final : Dispatcher::Follower {
 public:
  // Thrown if a task's length differs from the census's, which means that its path depends on timing.
  struct PathsDiffer {};

  // A snapshot of the run between two spans.
  struct Mark {
    LaunchProgress progress;
    WorkTotals totals;  // these two count from the run's start
    CounterTotals counts;
    double backlog;  // the cycles of work queued in the memory system
  };

  // `backlog` is the expected Mark::backlog, which takes as many cycles to build up. `observer` may be null. With
  // several threads, any call may throw isa::NeedsOneThread.
  Measurement(const Job& sliced, Blocks& blocks, LaunchProgress progress, double backlog, L2Cache& l2, Cycle start,
              Observer* observer, int threads);

  // Times one span: `care` times the length needed to see typical work from each resident task, or to the end.
  using Report = std::function<void(double instructions)>;
  // Unless it is the warm-up, it also has at least `least_instructions`.
  void run_span(double care, const Report& report, double least_instructions = 0);
  // Times for a while without recording speeds, which is quicker. It counts as the warm-up span.
  void coast(const Report& report);

  bool done() const { return run_.done(); }
  // Whether a warm-up span has run, and then the two spans that marks() bound.
  bool is_warm() const { return spans_ >= kMarks; }
  const std::deque<Mark>& marks() const { return marks_; }
  void forget_the_past() {
    early_marks_.assign(1, marks_.back());
    remembered_ = 1;
  }
  // The mean resident waves in each span.
  std::span<const Residency> residency() const { return residency_; }
  // A mark from the first half of the spans since the latest start, coast() or forget_the_past().
  const Mark& early_mark() const { return early_marks_.front(); }

 private:
  static constexpr std::size_t kMarks = 3;

  struct Members {
    std::array<const Wavefront*, kMostGroupWaves> waves{};  // null once freed
    std::array<std::uint64_t, kMostGroupWaves> executed{};  // the instruction counts of the freed waves
  };

  void wind_forward(Blocks& blocks);
  void placed(std::span<Wavefront* const> group, Cycle time) override;
  void freed(const Wavefront& wave, Cycle time) override;
  Members& enrol(std::uint64_t group, std::span<Wavefront* const> waves);
  double position_of(const LaunchProgress::Task& task);
  double backlog() const;
  void mark(const Statistics& statistics);

  RunOptions options_;
  Job job_;
  Cycle start_;
  std::unique_ptr<Crew> crew_;  // null for one thread
  TimedRun run_;
  LaunchProgress progress_;
  WorkTotals totals_;
  std::unordered_map<std::uint64_t, Members> members_;  // by group
  std::pair<std::uint64_t, const Members*> latest_{};
  LaunchProgress::Position position_ = [this](const LaunchProgress::Task& task) { return position_of(task); };
  std::vector<Residency> residency_;
  std::deque<Mark> marks_;
  std::deque<Mark> early_marks_;  // the latest two whose number is a power of two
  std::size_t spans_ = 0;
  std::size_t remembered_ = 0;  // the spans since forget_the_past()
  bool is_coasting_ = false;
  double coasted_effort_ = 0;  // up to the end of the latest coast
  double backlog_;             // at the latest mark
};

}  // namespace gcnsim::sim
