#include "sim/sampling/sampler.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/launch/communication.h"
#include "sim/modes/functional_run.h"
#include "sim/sampling/estimator.h"
#include "sim/sampling/quasi_random_order.h"
#include "sim/sampling/shared_censuses.h"

namespace gcnsim::sim {
namespace {

using enum Sampling::Outcome;

// In instructions plus the cache lines that they access. It is not in seconds, so results do not depend on the host.
constexpr double kLeastEffortToSample = 6e6;
constexpr std::uint64_t kCompletedGroups = 2;
constexpr double kShareThatHidesAColdStart = 0.02;
constexpr std::size_t kMostRemembered = 4096;
constexpr double kCensusShare = 0.2;  // of a sampled run's time, as a rule

// Calls `work` with a job whose progress reports are scaled to the range `from` to `to`.
template <typename Work>
auto in_part_of_progress(const Job& job, double from, double to, Work work) {
  constexpr std::uint64_t kSteps = 1'000'000;
  RunOptions options = job.options;
  options.progress = [&](std::uint64_t done, std::uint64_t total) {
    job.report(std::llround(kSteps * std::lerp(from, to, static_cast<double>(done) / static_cast<double>(total))),
               kSteps);
  };
  return work(Job{job.device, job.launch, options, job.setup, job.machine});
}

std::shared_ptr<const CensusOrRefusal> census_of(const Job& job) {
  if (job.options.censuses != nullptr) return job.options.censuses->of(job);
  return std::make_shared<const CensusOrRefusal>(take_census(job));
}

void require_complete(const Job& job, const std::vector<isa::Address>& steering) {
  const auto found = std::ranges::find_first_of(steering, job.options.incomplete_buffers);
  if (found == steering.end()) return;
  const isa::Buffer& buffer = *job.machine.memory.buffer_near(*found);
  throw Fault(fmt::format(
      "{}its paths or addresses depend on {} ({}), in which a sampled launch left only some of its "
      "results, so its time would be that of other work; use {}",
      job.setup.heading(nullptr), buffer.name(), isa::count_bytes(buffer.size()), job.options.names.timed_mode));
}

// Guesses from a few groups whether the launch has more instructions than this. A wrong guess costs only time.
bool probably_exceeds(const Job& job, double instructions) try {
  constexpr std::uint64_t kMostProbes = 32;
  constexpr std::uint64_t kGroupsForEachProbe = 16;
  const isa::AddressSpace::Trial trial(job.machine.memory);
  const std::uint64_t all = job.setup.group_count();
  const std::uint64_t probes = std::clamp<std::uint64_t>(all / kGroupsForEachProbe, 1, kMostProbes);
  double left = instructions * static_cast<double>(probes) / static_cast<double>(all);
  QuasiRandomOrder groups(job.launch.groups());
  for (std::uint64_t done = 0; done < probes && left > 0; ++done) {
    const WaveSetup alone = job.setup.only({*groups.next()});
    FunctionalRun run(job.part(alone, job.device), 0);
    while (!run.done() && static_cast<double>(run.statistics().instructions) < left) {
      run.resume();
      job.report(0, 1);
    }
    left -= static_cast<double>(run.statistics().instructions);
  }
  return left <= 0;
} catch (const SampleWaits&) {
  return false;
}

// Whether LaunchProgress, which only counts the room on each CU, would place groups as the dispatcher does.
bool has_usual_dispatch(const Job& job) {
  const Device& device = job.device;
  return job.options.cus.empty() && job.options.counts_room && device.allocation == kFirstFit &&
         !Chosen<ThrottlePolicy>(device.throttle, device) &&
         Chosen<PlacementPolicy>(device.placement, device).ask(nullptr, &PlacementPolicy::can_be_projected);
}

// Runs a few groups in full. They are the same under any register budget, so that a sweep has outputs to compare.
std::uint64_t complete_some_groups(const Job& job) {
  QuasiRandomOrder order(std::array<std::uint64_t, 3>{job.setup.group_count(), 1, 1});
  std::vector<std::uint64_t> groups(std::min(job.setup.group_count(), kCompletedGroups));
  std::ranges::generate(groups, [&] { return *order.next(); });
  const WaveSetup some = job.setup.only(groups);
  for (FunctionalRun run(job.part(some, job.device), 0); !run.done();) run.resume();
  return groups.size();
}

}  // namespace

const isa::Instruction* Sampler::communication_in(const Launch& launch) {
  if (scanned_.program != launch.program || scanned_.entry_offset != launch.entry_offset) {
    scanned_ = {launch.program, launch.entry_offset, find_communication(launch)};
  }
  return scanned_.communication;
}

bool Sampler::is_worthwhile(const Job& job) {
  return !refusal(job) && probably_exceeds(job, static_cast<double>(job.options.worth_sampling));
}

std::optional<Sampling> Sampler::refusal(const Job& job) {
  if (EventObservers::are_wanted(job)) return Sampling::in_full(kObserved, job.setup.group_count());
  if (!has_usual_dispatch(job)) return Sampling::in_full(kUnusualDispatch, job.setup.group_count());
  const isa::Instruction* communication = communication_in(job.launch);
  if (communication == nullptr) return std::nullopt;
  return Sampling::in_full(kGroupsCommunicate, job.setup.group_count(), communication->offset);
}

Statistics Sampler::estimate(const Job& job, L2Cache& l2, Cycle start) {
  const std::optional<std::uint64_t> previous = std::exchange(latest_, std::nullopt);
  written_buffers_.clear();
  const std::optional<Sampling> refused = refusal(job);
  const std::shared_ptr<const CensusOrRefusal> found = refused ? std::make_shared<const CensusOrRefusal>(*refused)
                                                               : in_part_of_progress(job, 0, kCensusShare, census_of);
  const Census* census = std::get_if<Census>(found.get());
  require_complete(job, census != nullptr ? census->steering_buffers : job.options.incomplete_buffers);
  if (census == nullptr) return {.sampling = std::get<Sampling>(*found)};

  latest_ = census->signature;
  written_buffers_ = census->written_buffers;
  Statistics statistics{.sampling = Sampling::in_full(kTooShort, job.setup.group_count())};
  if (census->profile.effort(job.device) >= kLeastEffortToSample || job.options.sampling_care == kTimeEverything) {
    statistics = in_part_of_progress(
        job, kCensusShare, 1, [&](const Job& part) { return estimate_from(*census, part, l2, start, previous); });
  }
  if (statistics.is_estimate()) statistics.sampling->completed_groups = complete_some_groups(job);
  return statistics;
}

Statistics Sampler::estimate_from(const Census& census, const Job& job, L2Cache& l2, Cycle start,
                                  std::optional<std::uint64_t> previous) {
  for (const Evidence& evidence : {Evidence{census.signature, {}}, Evidence{census.signature, previous}}) {
    const auto earlier = earlier_.find(evidence);
    if (earlier == earlier_.end()) continue;
    if (job.options.observer != nullptr) {
      // Runs again only to feed the observer, on a copy of L2: observing must not change the estimate.
      L2Cache untouched = l2;
      estimate_launch(job, census, untouched, start);
    }
    return earlier->second;
  }

  const std::optional<Estimate> estimate = time_and_leap(census, job, l2, start);
  if (!estimate) return {.sampling = Sampling::in_full(kPathsVary, job.setup.group_count())};
  if (earlier_.size() == kMostRemembered) earlier_.clear();
  if (estimate->cold_share < kShareThatHidesAColdStart) {
    earlier_[{census.signature, {}}] = estimate->statistics;
  } else if (previous) {
    earlier_[{census.signature, previous}] = estimate->statistics;
  }
  return estimate->statistics;
}

std::optional<Estimate> Sampler::time_and_leap(const Census& census, const Job& job, L2Cache& l2, Cycle start) {
  // An observer follows the CUs of the whole device.
  if (!job.options.may_time_one_die || job.options.observer != nullptr) return estimate_launch(job, census, l2, start);
  if (die_ == nullptr || !die_->is_for(census)) die_ = DieSample::of(job, census);
  return die_ != nullptr ? die_->estimate(job, census, start) : estimate_launch(job, census, l2, start);
}

}  // namespace gcnsim::sim
