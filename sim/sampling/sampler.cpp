#include "sim/sampling/sampler.h"

#include <algorithm>
#include <cmath>

#include "sim/dispatch/group_placer.h"
#include "sim/modes/functional_run.h"
#include "sim/sampling/communication.h"
#include "sim/sampling/measurement.h"
#include "sim/sampling/projection.h"
#include "sim/sampling/spread.h"

namespace gcnsim::sim {
namespace {

// All in wavefront instructions, so that no host's speed changes a result.
constexpr double kLeastSample = 4e6;
constexpr double kLargestSampleOfRounds = 24e6;
constexpr double kSampleOfLongGroups = 8e6;
constexpr double kCostOfAnAccess = 4;  // what a vector memory instruction adds to the host's work
constexpr double kLeastSampleOfOneCu = 50e3;

// Bytes, and many times any L2. Wide loads get there in few instructions, each of which is slow to time.
constexpr double kAmpleTraffic = 128e6;

// A third of a sample is ramp-up, and the rest should be a whole round.
constexpr double kFewestRounds = 1.5;
constexpr double kMostRounds = 2.5;
constexpr double kUsualShare = 0.25;
constexpr double kLeastGain = 1.5;
constexpr std::uint64_t kCompletedGroups = 2;
constexpr double kShareThatHidesAColdStart = 0.03;
constexpr std::size_t kMostRemembered = 4096;

FirstRound first_round(const Job& job) {
  const std::uint64_t groups = job.setup.group_count();
  const std::uint64_t cus = job.device.cus;
  const bool fills_first = placement_rule(job.device) == PlacementRule::kFillFirst;
  const std::uint64_t per_cu = std::min<std::uint64_t>(occupancy(job.device, job.launch.demand()).groups_per_cu,
                                                       fills_first ? groups : divide_up(groups, cus));
  return {static_cast<int>(fills_first ? std::min(cus, divide_up(groups, per_cu)) : cus), per_cu, fills_first};
}

// How the launch fills the device, and how much of it to time.
struct Plan {
  Plan(const Job& job, const WorkProfile& work, const InstructionMix& mix)
      : groups(job.setup.group_count()),
        mean_work(work.total() / static_cast<double>(groups)),
        deal(first_round(job)),
        resident(std::min(groups, deal.groups_per_cu * deal.cus)) {
    const double round = mean_work * static_cast<double>(resident);
    const double rounds = std::clamp(kUsualShare * work.total(), kFewestRounds * round, kMostRounds * round);
    const double enough = kLeastSample / std::max(1.0, kLeastSample * mix.buffer_bytes / mix.all / kAmpleTraffic);
    const double least = work.is_even() ? enough : 2 * enough;
    const double cost = 1 + kCostOfAnAccess * mix.vector_memory / mix.all;
    instructions = rounds <= kLargestSampleOfRounds ? std::max(least, rounds) : kSampleOfLongGroups / cost;
  }

  // Fewer groups need fewer instructions to get as far.
  Effort effort_of(std::uint64_t together) const {
    const double share = static_cast<double>(together) / static_cast<double>(resident);
    return {.instructions = std::max(kLeastSampleOfOneCu, instructions * share),
            .round = mean_work * static_cast<double>(together)};
  }

  // Ample, so that the dispatcher does not run out if the groups turn out short.
  std::uint64_t groups_for(std::uint64_t together) const {
    constexpr std::uint64_t kMargin = 4;
    return std::min(groups,
                    kMargin * (together + static_cast<std::uint64_t>(effort_of(together).instructions / mean_work)));
  }

  std::uint64_t groups;
  double mean_work;
  FirstRound deal;
  std::uint64_t resident;
  double instructions = 0;
};

// Runs of `length` consecutive groups from all over the grid.
std::vector<std::uint64_t> spread_runs(std::uint64_t groups, std::uint64_t length, std::uint64_t wanted) {
  std::vector<std::uint64_t> chosen;
  Spread runs(std::array<std::uint64_t, 3>{divide_up(groups, length), 1, 1});
  while (chosen.size() < wanted) {
    const std::uint64_t first = *runs.next() * length;
    for (std::uint64_t group = first; group < std::min(groups, first + length); ++group) chosen.push_back(group);
  }
  return chosen;
}

// Neighbours share data in L2, so even groups are taken in long runs. Uneven ones are taken from many places.
std::uint64_t run_length(const Job& job, const Plan& plan, const WorkProfile& work) {
  constexpr double kRunsInASample = 4;
  if (plan.groups <= plan.resident) return plan.groups;
  if (!work.is_even()) return job.device.cus;
  return round_up(static_cast<std::uint64_t>(plan.instructions / plan.mean_work / kRunsInASample) + 1,
                  2 * plan.resident);
}

std::vector<double> shares_by_age(const std::vector<double>& progress, const Plan& plan) {
  std::vector<double> shares(plan.deal.groups_per_cu, 1);
  if (progress.size() != plan.resident) return shares;
  std::vector<double> sums(shares.size());
  std::vector<double> peers(shares.size());
  for (std::size_t group = 0; group < progress.size(); ++group) {
    sums[plan.deal.rank_of(group)] += progress[group];
    ++peers[plan.deal.rank_of(group)];
  }
  for (std::size_t rank = 0; rank < shares.size(); ++rank) shares[rank] += sums[rank] / peers[rank];
  return shares;
}

// What the steady state adds to each figure for the instructions that were not timed.
Statistics extrapolate(const Measurement& steady, const Projection& flow, const Job& job, double total) {
  const Statistics& from = steady.settled;
  const Statistics& to = steady.stopped;
  const auto timed = static_cast<double>(to.instructions);
  const double repeats = std::max(0.0, total - timed) / static_cast<double>(to.instructions - from.instructions);
  const auto extended = [&](auto before, auto after) {
    return static_cast<double>(after) + repeats * static_cast<double>(after - before);
  };
  const double ramp_up = static_cast<double>(to.cycles) - timed / steady.rate();

  Statistics result{.cycles = std::llround(flow.cycles + ramp_up),
                    .instructions = static_cast<std::uint64_t>(std::llround(total))};
  for (const Counter& counter : counters()) {
    result.counters.*counter.field = std::llround(extended(from.counters.*counter.field, to.counters.*counter.field));
  }
  result.counters.groups = job.setup.group_count();
  result.counters.waves = job.setup.group_count() * job.setup.footprint().waves;

  // In the tail there are fewer waves to wait for each other.
  const double residency = (flow.full_cycles + ramp_up) / extended(from.cycles, to.cycles);
  for (std::size_t reason = 0; reason < kStallReasons; ++reason) {
    result.stalls[reason] = std::max(0LL, std::llround(extended(from.stalls[reason], to.stalls[reason]) * residency));
    result.wave_cycles += result.stalls[reason];
  }
  return result;
}

Statistics in_full(const Job& job, Sampling::Outcome why) {
  return {.sampling = Sampling{.outcome = why, .completed_groups = job.setup.group_count()}};
}

Sampling communicating_at(const Job& job, std::uint32_t code_offset) {
  return {.outcome = Sampling::Outcome::kGroupsCommunicate,
          .completed_groups = job.setup.group_count(),
          .communicates_at = code_offset};
}

Statistics measure_and_project(const Job& job, L2Cache& l2, Cycle start, const Probe& probed) {
  const double total = probed.work.total();
  const Plan plan(job, probed.work, probed.mix);
  if (total <= kLeastGain * plan.instructions) return in_full(job, Sampling::Outcome::kTooShort);

  const WaveSetup sample =
      job.setup.only(spread_runs(plan.groups, run_length(job, plan, probed.work), plan.groups_for(plan.resident)));
  const Measurement steady =
      measure(job.part(sample, job.device), l2, start, plan.effort_of(plan.resident), probed.mix);
  if (!steady.representative) return in_full(job, Sampling::Outcome::kNeverSteady);

  const RunOptions quiet{.max_cycles = job.options.max_cycles};
  const auto rate_on_one_cu = [&](std::uint64_t together) {
    Device one_cu = job.device;
    one_cu.cus = 1;
    one_cu.dispatch_wave_cap = static_cast<int>(together) * job.setup.footprint().waves;
    const WaveSetup few = job.setup.only(spread_runs(plan.groups, 1, plan.groups_for(together)));
    L2Cache warm = l2;
    return measure({one_cu, job.launch, quiet, few, job.machine}, warm, start, plan.effort_of(together), probed.mix)
        .rate();
  };
  const Projection flow = project(probed.work, plan.groups, plan.deal,
                                  {.device = steady.rate(),
                                   .cu = rate_on_one_cu(plan.deal.groups_per_cu),
                                   .group = rate_on_one_cu(1),
                                   .shares = shares_by_age(steady.progress, plan)});

  // The tail is modelled and not timed, so a quarter of it counts as doubt; and so does 1% of anything.
  constexpr double kTailDoubt = 0.25;
  constexpr double kLeastDoubt = 0.01;
  const double tail_share = 1 - flow.full_cycles / flow.cycles;
  Statistics result = extrapolate(steady, flow, job, total);
  result.sampling = {.timed_share = std::min(1.0, static_cast<double>(steady.stopped.instructions) / total),
                     .error = std::hypot(std::hypot(kLeastDoubt, probed.work.error()), steady.unsteadiness() / 2,
                                         kTailDoubt * tail_share)};
  return result;
}

// The same groups under any budget, so that a sweep has outputs to compare.
std::uint64_t complete_some_groups(const Job& job) {
  const std::uint64_t groups = job.setup.group_count();
  const WaveSetup some = job.setup.only(spread_runs(groups, 1, std::min(groups, kCompletedGroups)));
  for (FunctionalRun run(job.part(some, job.device), 0); !run.done();) run.resume();
  return some.group_count();
}

}  // namespace

const isa::Instruction* Sampler::communication_in(const Launch& launch) {
  if (scanned_.program != launch.program || scanned_.entry_offset != launch.entry_offset) {
    scanned_ = {launch.program, launch.entry_offset, find_communication(launch)};
  }
  return scanned_.communication;
}

bool Sampler::is_worthwhile(const Job& job) try {
  return communication_in(job.launch) == nullptr && probably_exceeds(job, kWorthSampling);
} catch (const SampleWaits&) {
  return false;
}

std::optional<Sampling> Sampler::refusal(const Job& job) {
  const isa::Instruction* communication = communication_in(job.launch);
  if (communication == nullptr) return std::nullopt;
  return communicating_at(job, communication->offset);
}

Statistics Sampler::estimate(const Job& job, L2Cache& l2, Cycle start) {
  if (const std::optional<Sampling> refused = refusal(job)) return {.sampling = refused};
  Earlier* earlier = nullptr;
  try {
    earlier = &probe_and_measure(job, l2, start);
  } catch (const SampleWaits& waits) {
    // A poll without glc is not seen in the code. Only the whole launch can tell whether it ends.
    l2.settle();
    return {.sampling = communicating_at(job, waits.code_offset().value_or(0))};
  }
  Statistics& statistics = earlier->statistics;
  if (statistics.is_estimate()) statistics.sampling->completed_groups = complete_some_groups(job);
  return statistics;
}

Sampler::Earlier& Sampler::probe_and_measure(const Job& job, L2Cache& l2, Cycle start) {
  const Probe probed = probe(job);
  if (earlier_.size() == kMostRemembered) earlier_.clear();
  Earlier& earlier = earlier_[probed.signature];
  if (!earlier.is_final) {
    const bool is_warm = earlier.statistics.sampling.has_value();
    earlier.statistics = measure_and_project(job, l2, start, probed);
    earlier.is_final = is_warm || earlier.statistics.sampling->timed_share < kShareThatHidesAColdStart;
  } else if (job.options.observer != nullptr) {
    // For the observer alone: being watched must not change the estimate.
    L2Cache untouched = l2;
    measure_and_project(job, untouched, start, probed);
  }
  return earlier;
}

}  // namespace gcnsim::sim
