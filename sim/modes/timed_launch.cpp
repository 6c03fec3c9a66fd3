#include "sim/modes/timed_launch.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace gcnsim::sim {
namespace {

std::vector<LaunchContext> make_contexts(const Job& job, const Crew* crew, std::span<const Step> steps, Cycle start,
                                         RunAhead::Company company) {
  std::vector<LaunchContext> contexts;
  const int members = crew != nullptr ? crew->size() : 1;
  contexts.reserve(members);
  for (int member = 0; member < members; ++member)
    contexts.emplace_back(crew != nullptr ? crew->job_of(member) : job, steps, start, company);
  return contexts;
}

}  // namespace

std::uint64_t host_effort(const Statistics& run, const Device& device) {
  constexpr std::uint64_t kIdleCuCyclesForEach = 512;
  const Counters& counters = run.counters;
  return run.instructions + counters.l1_hits + counters.l1_misses + counters.l2_passes +
         counters.lds_conflict_cycles / 8 +
         static_cast<std::uint64_t>(run.cycles) * (device.cus + 4) / kIdleCuCyclesForEach;
}

TimedLaunch::TimedLaunch(const Job& job, const Crew* crew, std::span<const Step> steps, Cycle start,
                         RunAhead::Company company, const ComputeUnits& cus)
    : own_steps_(steps.empty() ? make_issue_table(job.device, *job.launch.program) : std::vector<Step>()),
      contexts_(make_contexts(job, crew, steps.empty() ? own_steps_ : steps, start, company)),
      cus_(cus),
      watchdog_(job) {
  if (Observer* observer = context_.observer) {
    observer->clear_tallies(job.launch.program->instructions().size());
    observer->started(start);
    for (LaunchContext& context : contexts_) {
      const std::span<Tally> tallies =
          &context == &context_ ? observer->tallies() : others_tallies_.emplace_back(observer->tallies().size());
      context.tallies = tallies.data();
      context.run_ahead.keep_tallies(tallies);
    }
  }
  job.setup.reset_global_sync();
}

template <typename Visit>
void TimedLaunch::for_each_wave(Visit visit) const {
  for (const ComputeUnit* cu : cus_.in_use()) {
    for (const Simd& simd : cu->simds()) {
      for (const Wavefront* wave : simd.waves())
        if (queue_.holds(*wave)) visit(*wave);
    }
  }
}

// The barriers are in the GDS, which like L2 serves the whole chip. So waves go on one round trip to L2 after the last
// has arrived, though never within a window that their CU has already run.
void TimedLaunch::answer_global_sync(Cycle now) {
  std::vector<Wavefront*>& waves = context_.at_global_sync;
  if (waves.empty()) return;
  const std::uint64_t openings = job().machine.global_sync.openings;
  if (std::exchange(global_openings_, openings) != openings) held_at_global_sync_ = 0;
  const auto is_held = [](const Wavefront* wave) { return isa::is_held_at_global_barrier(wave->context.wave); };
  const auto answered = std::ranges::stable_partition(std::span(waves).subspan(held_at_global_sync_), is_held);
  Cycle last_arrival = 0;
  for (const Wavefront* wave : answered) last_arrival = std::max(last_arrival, wave->time);
  const Cycle released_at = std::max(now, last_arrival + job().device.l2_latency);
  for (Wavefront* wave : answered) wave->simd->release(*wave, now, released_at);
  held_at_global_sync_ = waves.size() - answered.size();
  waves.resize(held_at_global_sync_);
}

// Adds the stalls still in progress, which are otherwise charged only as they end. `tallies` may be empty.
void TimedLaunch::add_open_stalls(Statistics& statistics, std::span<Tally> tallies, Cycle now) const {
  for_each_wave([&](const Wavefront& wave) {
    const auto reason = static_cast<std::size_t>(open_stall(wave));
    const Cycle cycles = std::max<Cycle>(0, now - wave.time);
    statistics.stalls[reason] += cycles;
    if (!tallies.empty()) tallies[wave.step - context_.steps].stalls[reason] += cycles;
  });
}

std::uint64_t TimedLaunch::events() const {
  std::uint64_t count = 0;
  for (const LaunchContext& context : contexts_)
    count += std::reduce(context.issued.begin(), context.issued.end()) + context.statistics.counters.l1_misses;
  return count;
}

Statistics TimedLaunch::statistics(Cycle now) const {
  Statistics result;
  std::array<std::uint64_t, kUnits> issued{};
  for (const LaunchContext& context : contexts_) {
    result += context.statistics;
    std::ranges::transform(issued, context.issued, issued.begin(), std::plus());
  }
  if (!done()) add_open_stalls(result, {}, now);
  result.cycles = std::max<Cycle>(0, reached(now) - start());
  result.instructions = std::reduce(issued.begin(), issued.end());
  result.counters.valu_instructions = issued[index(Unit::kValu)];
  result.counters.scalar_instructions = issued[index(Unit::kScalar)];
  result.counters.branch_instructions = issued[index(Unit::kBranch)];
  result.counters.vmem_instructions = issued[index(Unit::kVectorMemory)];
  result.counters.lds_instructions = issued[index(Unit::kLds)];
  result.counters.internal_instructions = issued[index(Unit::kSync)] + issued[index(Unit::kBuffer)];
  return result;
}

void TimedLaunch::add_others_tallies(std::span<Tally> tallies) const {
  for (const std::vector<Tally>& others : others_tallies_)
    for (std::size_t index = 0; index < tallies.size(); ++index) tallies[index] += others[index];
}

void TimedLaunch::gather_tallies() {
  if (context_.observer != nullptr) add_others_tallies(context_.observer->tallies());
  others_tallies_.clear();
}

std::vector<Tally> TimedLaunch::tallies(Cycle now) const {
  if (context_.observer == nullptr) return {};
  std::vector<Tally> tallies(context_.observer->tallies().begin(), context_.observer->tallies().end());
  add_others_tallies(tallies);
  Statistics unused;
  add_open_stalls(unused, tallies, now);
  // Waves execute ahead of issue, so scale each tally down to the executions that have issued.
  for (std::size_t index = 0; index < tallies.size(); ++index) {
    Tally& tally = tallies[index];
    if (tally.executions == 0 || context_.steps[index].cycles == 0) continue;
    const Cycle issued = tally.stalls[static_cast<std::size_t>(Stall::kIssue)] / context_.steps[index].cycles;
    const double share = static_cast<double>(issued) / static_cast<double>(tally.executions);
    for (const auto count : kTalliedCounts) tally.*count = std::llround(static_cast<double>(tally.*count) * share);
  }
  return tallies;
}

ResidentWave TimedLaunch::resident(const Wavefront& wave, Cycle now) const {
  const isa::Instruction* next = &context_.instructions[wave.step - context_.steps];
  if (std::ranges::count(wave.group->at_barrier, &wave) != 0) return {&wave.context, next, true};
  if (wave.parked_on && next->cost == isa::Cost::kWait)
    return {&wave.context, next, false, wave.vm.outstanding(now), wave.lgkm.outstanding(now)};
  // A wave is moved past an s_waitcnt at once, and sleeps there for as long as the wait takes.
  if (wave.step != context_.steps && next[-1].cost == isa::Cost::kWait && wave.time > now) {
    const isa::WaitCounts limits = isa::wait_counts(next[-1].immediate, next[-1].generation);
    const ResidentWave waiting{&wave.context, next - 1, false, wave.vm.outstanding(now), wave.lgkm.outstanding(now)};
    if (waiting.vmcnt > limits.vm || waiting.lgkmcnt > limits.lgkm) return waiting;
  }
  return {&wave.context, next};
}

std::vector<ResidentGroup> TimedLaunch::resident_groups(Cycle now) const {
  std::vector<ResidentWave> waves;
  for_each_wave([&](const Wavefront& wave) { waves.push_back(resident(wave, now)); });
  return by_group(std::move(waves));
}

}  // namespace gcnsim::sim
