#include "sim/sampling/measurement.h"

#include <algorithm>
#include <cmath>

#include "sim/modes/timed_run.h"

namespace gcnsim::sim {
namespace {

// By then every phase of a group has been seen, whatever the mix says.
constexpr double kRoundsThatShowAll = 2.5;
constexpr double kRampUpShare = 1.0 / 3;
// A mix that misses at first shows that the kernel has phases. The sample then nears the right mix from one
// side, so all of the tolerance would become error.
constexpr double kFirstTolerance = 0.15;
constexpr double kLaterTolerance = 0.03;

double instructions_of(const Statistics& moment) { return static_cast<double>(moment.instructions); }

// The last moment with no more than these instructions, other than the very last.
const Statistics& moment_at(const std::vector<Statistics>& moments, double instructions) {
  return *std::prev(std::ranges::upper_bound(moments.begin(), moments.end() - 1, instructions, {}, instructions_of));
}

// Groups that start together go through their phases together, so only whole rounds have a true rate.
double steady_instructions(double executed, double round) {
  const double steady = executed * (1 - kRampUpShare);
  return steady < round ? steady : std::floor(steady / round) * round;
}

InstructionMix mix_between(const Statistics& from, const Statistics& to) {
  const auto counted = [&](std::uint64_t Counters::* field) {
    return static_cast<double>(to.counters.*field - from.counters.*field);
  };
  return {.all = instructions_of(to) - instructions_of(from),
          .branch = counted(&Counters::branch_instructions),
          .vector_memory = counted(&Counters::vmem_instructions),
          .lds = counted(&Counters::lds_instructions)};
}

// Keeps a long, slow run's record small, and still fine enough to place a round's start.
bool is_worth_keeping(const Statistics& moment, const Statistics& previous) {
  constexpr std::uint64_t kMomentsToDouble = 256;
  return moment.instructions > previous.instructions + previous.instructions / kMomentsToDouble;
}

}  // namespace

double Measurement::rate_between(const Statistics& from, const Statistics& to) {
  return (instructions_of(to) - instructions_of(from)) / static_cast<double>(to.cycles - from.cycles);
}

double Measurement::unsteadiness() const {
  if (halfway.cycles == settled.cycles) return 0;
  return std::abs(rate_between(settled, halfway) - rate_between(halfway, stopped)) / rate();
}

Measurement measure(const Job& job, L2Cache& l2, Cycle start, Effort effort, const InstructionMix& mix) {
  const isa::AddressSpace::Trial trial(job.machine.memory);
  TimedRun run(job, l2, start);
  Measurement result;
  std::vector<Statistics> moments(1);
  bool is_draining = false;
  double tolerance = kFirstTolerance;
  while (!is_draining) {
    run.resume();
    // The steady state ends when a finished group has none to replace it.
    is_draining = run.dispatcher().has_placed_all() && run.finished_groups() > 0 &&
                  (run.done() || instructions_of(moments.back()) >= effort.instructions);
    if (run.finished_groups() == 0) {
      result.progress.clear();
      for (const Workgroup& group : run.dispatcher().groups())
        result.progress.push_back(static_cast<double>(group.executed));
    }
    if (const Statistics moment = run.statistics(); is_worth_keeping(moment, moments.back())) moments.push_back(moment);

    const double executed = instructions_of(moments.back());
    job.report(static_cast<std::uint64_t>(std::min(executed, effort.instructions)),
               static_cast<std::uint64_t>(effort.instructions));
    if (executed < effort.instructions && !is_draining) continue;
    const double steady = steady_instructions(executed, effort.round);
    result.settled = moment_at(moments, executed - steady);
    result.halfway = moment_at(moments, executed - steady / 2);
    result.stopped = moments.back();
    result.representative = executed >= kRoundsThatShowAll * effort.round ||
                            mix_between(result.settled, result.stopped).resembles(mix, tolerance);
    if (result.representative) break;
    tolerance = kLaterTolerance;
  }
  l2.settle();
  return result;
}

}  // namespace gcnsim::sim
