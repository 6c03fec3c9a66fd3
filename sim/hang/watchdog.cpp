#include "sim/hang/watchdog.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "sim/hang/report.h"

namespace gcnsim::sim {
namespace {

// All in units of effort. They limit the search to a thousandth of a run's work, or a twentieth while most waves spin.
constexpr std::uint64_t kShortestPause = 1 << 20;
constexpr std::uint64_t kPauseForEachEffort = 20;
constexpr std::uint64_t kLeastPatience = 512;
constexpr std::uint64_t kStallForEachPatience = 2048;

// After this much effort with no group ending, one group run alone must end within as many instructions.
constexpr std::uint64_t kLongestStall = 500'000'000;

void add_statuses(std::vector<WaveStatus>& statuses, const ResidentGroup& group,
                  std::span<const std::optional<Wait>> waits) {
  const auto is_at_barrier = [](const std::optional<Wait>& wait) {
    return wait && wait->kind == Wait::Kind::kAtBarrier;
  };
  const auto arrived = static_cast<int>(std::ranges::count_if(waits, is_at_barrier));
  for (std::size_t index = 0; index < group.size(); ++index) {
    statuses.push_back({group[index], waits[index], arrived, static_cast<int>(group.size())});
  }
}

// Returns every wave's status if all are provably waiting, or else nothing.
std::optional<std::vector<WaveStatus>> prove_standstill(const Job& job, SpinSearch& search,
                                                        const Residents& residents) {
  // With free barriers, a wave may have executed past a barrier that it still waits at.
  if (residents.groups.empty() || job.device.ideals.free_barriers) return std::nullopt;
  // Starts with the last group, which is the likeliest to be still working and so to end the search.
  std::vector<std::vector<std::optional<Wait>>> waits(residents.groups.size());
  for (std::size_t index = waits.size(); index-- > 0;) {
    const std::optional<std::vector<Wait>> found = search.waits_of(residents.groups[index]);
    if (!found) return std::nullopt;
    waits[index].assign(found->begin(), found->end());
  }
  std::vector<WaveStatus> statuses;
  for (std::size_t index = 0; index < waits.size(); ++index)
    add_statuses(statuses, residents.groups[index], waits[index]);
  return statuses;
}

[[noreturn]] void report_standstill(const Job& job, const Residents& residents, std::span<const WaveStatus> statuses,
                                    const std::string& remark = {}) {
  const auto on_others =
      std::ranges::find_if(statuses, [](const WaveStatus& one) { return one.wait && one.wait->is_on_others(); });
  if (on_others != statuses.end() && !job.setup.has_all_groups()) {
    throw SampleWaits(job.setup.heading(on_others->instruction()) +
                          "the groups wait for each other, so they cannot be sampled; use " +
                          std::string(job.options.names.timed_mode),
                      std::nullopt, on_others->instruction()->offset);
  }
  const bool only_loops = std::ranges::all_of(
      statuses, [](const WaveStatus& one) { return one.wait && one.wait->kind == Wait::Kind::kLoops; });
  const std::string verdict =
      only_loops ? fmt::format("endless loop: no wave can ever end, whatever {} is", job.options.names.max_cycles)
                 : "deadlock: every wave is waiting, and none can change what they wait for";
  throw hang_fault(job, verdict + remark, residents, statuses);
}

[[noreturn]] void report_overrun(const Job& job, const Residents& residents, const std::string& verdict) {
  SpinSearch search(job, kLeastPatience);
  std::vector<WaveStatus> statuses;
  for (const ResidentGroup& group : residents.groups) {
    std::vector<std::optional<Wait>> waits;
    for (const ResidentWave& wave : group) {
      const std::optional<Wait> held = barrier_wait(wave);
      waits.push_back(held ? held : search.spin_of(wave));
    }
    add_statuses(statuses, group, waits);
  }
  throw hang_fault(job, verdict, residents, statuses);
}

}  // namespace

Watchdog::Watchdog(const Job& job)
    : job_(job), max_cycles_(job.options.max_cycles.value_or(kDefaultMaxCycles)), next_look_(kShortestPause) {}

bool Watchdog::is_due(std::uint64_t effort, std::uint64_t finished_groups) {
  effort_ = effort;
  if (finished_groups != finished_groups_) {
    finished_groups_ = finished_groups;
    latest_progress_ = effort;
    next_look_ = effort + kShortestPause;
  }
  return effort >= next_look_;
}

// How many instructions to follow a wave for. It is bounded, because the search stores the wave's path.
std::uint64_t Watchdog::patience() const {
  return std::max(kLeastPatience, std::min(effort_ - latest_progress_, kLongestStall) / kStallForEachPatience);
}

bool Watchdog::examine(const Residents& residents) {
  SpinSearch search(job_, patience());
  const std::optional<std::vector<WaveStatus>> standstill = prove_standstill(job_, search, residents);
  if (standstill && !residents.may_grow) report_standstill(job_, residents, *standstill);
  if (!job_.options.max_cycles && effort_ - latest_progress_ >= kLongestStall) require_an_end_in_sight(residents);

  const std::uint64_t stall = effort_ - latest_progress_;
  next_look_ = effort_ + std::max({kShortestPause, stall / 2, search.effort() * kPauseForEachEffort});
  if (stall < kLongestStall) next_look_ = std::min(next_look_, latest_progress_ + kLongestStall);
  return standstill.has_value();
}

// Throws unless one working group can finish alone. Thousands of waves that share the device evenly can work for a long
// time before the first ends, while one group alone soon shows whether they will.
void Watchdog::require_an_end_in_sight(const Residents& residents) {
  SpinSearch search(job_, kLeastPatience);
  const auto working =
      std::ranges::find_if(residents.groups, [&](const ResidentGroup& group) { return !search.waits_of(group); });
  if (working != residents.groups.end() &&
      !SpeculativeRun(job_, *working).finishes_within(kLongestStall, residents.now)) {
    report_overrun(
        job_, residents,
        fmt::format("probably an endless loop: no group has ended for a long time, and group ({}), run alone, "
                    "does not end in {} more instructions; if it is not hung, give it {}",
                    fmt::join(working->front().context->group, ", "), kLongestStall, job_.options.names.max_cycles));
  }
  latest_progress_ = effort_;
}

void Watchdog::give_up_waiting(const Residents& residents, const std::string& more) const try {
  SpinSearch search(job_, patience());
  report_standstill(job_, residents, prove_standstill(job_, search, residents).value_or(std::vector<WaveStatus>()));
} catch (const SampleWaits&) {
  throw;
} catch (const Fault& fault) {
  throw fault.reworded(fault.what() + more);
}

void Watchdog::report_deadlock(const Residents& residents) const {
  std::vector<WaveStatus> statuses;
  for (const ResidentGroup& group : residents.groups) {
    std::vector<std::optional<Wait>> waits;
    std::ranges::transform(group, std::back_inserter(waits), barrier_wait);
    add_statuses(statuses, group, waits);
  }
  report_standstill(job_, residents, statuses);
}

void Watchdog::give_up(const Residents& residents) const {
  SpinSearch search(job_, patience());
  const std::optional<std::vector<WaveStatus>> standstill = prove_standstill(job_, search, residents);
  if (standstill && !residents.may_grow) {
    report_standstill(job_, residents, *standstill, fmt::format(" (stopped after {} cycles)", max_cycles_));
  }
  report_overrun(job_, residents,
                 fmt::format("the kernel is still running after {} cycles; if it is not hung, raise {}", max_cycles_,
                             job_.options.names.max_cycles));
}

}  // namespace gcnsim::sim
