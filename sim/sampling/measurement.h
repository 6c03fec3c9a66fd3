#pragma once

#include <deque>
#include <optional>
#include <unordered_map>

#include "sim/modes/timed_run.h"
#include "sim/sampling/account.h"
#include "sim/sampling/blocks.h"
#include "sim/sampling/flow.h"

namespace gcnsim::sim {

// Times a launch from wherever a flow has got to, with every resident wave in its place, and notes how fast each goes.
class Measurement final : Dispatcher::Follower {
 public:
  // A strand turned out to have another length than in the census, so its path depends on timing.
  struct PathsDiffer {};

  // The run between two spans.
  struct Mark {
    Flow flow;
    Ledger ledger;  // these two count from the run's start
    Account account;
    double backlog;  // for how long the memory system is already booked
  };

  // `backlog` is the one to expect, which takes as long to build up. `observer` may be null.
  Measurement(const Job& sliced, Blocks& blocks, Flow flow, double backlog, L2Cache& l2, Cycle start,
              Observer* observer);

  // Runs until each resident strand has had time to show what it is like, `care` times over, or to the end.
  using Report = std::function<void(double instructions)>;
  void run_span(double care, const Report& report);
  // Runs for a while without noting speeds, which is quicker. That counts as the span that warms up.
  void coast(const Report& report);

  bool done() const { return run_.done(); }
  // Whether the caches have had a span to warm up, before the two that marks() bound.
  bool is_warm() const { return spans_ >= kMarks; }
  const std::deque<Mark>& marks() const { return marks_; }
  void forget_the_past() {
    early_marks_.assign(1, marks_.back());
    remembered_ = 1;
  }
  // Span by span.
  std::span<const Residency> residency() const { return residency_; }
  // From the first half of the spans since it was last cold, coasting or told to forget them.
  const Mark& early_mark() const { return early_marks_.front(); }

 private:
  static constexpr std::size_t kMarks = 3;

  struct Members {
    std::array<const Wavefront*, kMostGroupWaves> waves{};  // null once freed
    std::array<std::uint64_t, kMostGroupWaves> executed{};  // by those
  };

  void wind_forward(Blocks& blocks);
  void placed(std::span<Wavefront* const> group, Cycle time) override;
  void freed(const Wavefront& wave, Cycle time) override;
  Members& enrol(std::uint64_t group, std::span<Wavefront* const> waves);
  double position_of(const Flow::Strand& strand);
  double backlog() const;
  void mark(const Statistics& statistics);

  RunOptions options_;
  Job job_;
  Cycle start_;
  TimedRun run_;
  Flow flow_;
  Ledger ledger_;
  std::unordered_map<std::uint64_t, Members> members_;  // by group
  std::pair<std::uint64_t, const Members*> latest_{};
  Flow::Position position_ = [this](const Flow::Strand& strand) { return position_of(strand); };
  std::vector<Residency> residency_;
  std::deque<Mark> marks_;
  std::deque<Mark> early_marks_;  // the latest two whose number is a power of two
  std::size_t spans_ = 0;
  std::size_t remembered_ = 0;  // of those
  bool is_coasting_ = false;
  double coasted_effort_ = 0;  // up to the end of the latest coast
  double backlog_;             // at the latest mark
};

}  // namespace gcnsim::sim
