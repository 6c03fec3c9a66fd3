#include "sim/modes/timed_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <bit>

#include "isa/count_of.h"

namespace gcnsim::sim {
namespace {

// About the round trip to L2: no CU could see another's access much sooner.
constexpr Cycle kLongestWindow = 128;
// Waking other threads takes about as long as this many instructions and misses.
constexpr std::uint64_t kEventsWorthSharing = 64;
constexpr int kShardsForAThread = 2;
constexpr int kWindowsBetweenPauses = 8;
// The watchdog needs every wave's stalls, and summing them takes as long as running an idle device between pauses.
constexpr int kPausesBetweenWatches = 8;

// What a launch's line in the report of a standstill says.
std::string describe_standstill(const TimedLaunch& launch, std::size_t resident_groups) {
  const Job& job = launch.job();
  const std::uint64_t unplaced = launch.queue().unplaced_groups();
  std::string text =
      fmt::format("\nKernel '{}' has {} waiting", job.launch.names.kernel, count_of(resident_groups, "group"));
  if (unplaced != 0) text += fmt::format(", and {} that cannot start", unplaced);
  const Footprint& group = job.setup.footprint();
  return text + fmt::format("; each takes {} of {} VGPRs and {} SGPRs, and {} bytes of LDS.",
                            count_of(group.waves, "wave"), group.vgprs, group.sgprs, group.lds_bytes);
}

}  // namespace

TimedRun::TimedRun(const Device& device, L2Cache& l2, Cycle start, EventObserver* events, RunAhead::Company company,
                   Addresses addresses, Crew* crew)
    : company_(company),
      window_(std::min<Cycle>({kLongestWindow, device.dispatch_latency, device.l2_latency})),
      now_(start + window_),
      crew_(crew),
      device_{device,
              l2,
              EventObservers(device, events),
              allocation_policy(device, addresses),
              std::vector<Departures>(crew != nullptr ? crew->size() : 1),
              crew != nullptr ? std::min(l2.most_shards(), kShardsForAThread * crew->threads()) : 1},
      dispatcher_(device_, cus_, start) {
  l2.start_at(start);
  l2.report_to(&device_.observers);
}

TimedRun::TimedRun(const Job& job, L2Cache& l2, Cycle start, std::span<const Step> steps, Crew* crew)
    : TimedRun(job.device, l2, start, job.options.events, RunAhead::Company::kNone,
               !job.options.counts_room || EventObservers::are_wanted(job) ? Addresses::kTracked
                                                                           : Addresses::kOnlyIfTheyMatter,
               crew) {
  add(job, start, steps);
}

TimedLaunch& TimedRun::add(const Job& job, Cycle start, std::span<const Step> steps) {
  start = std::max(start, dispatcher_.now());
  TimedLaunch& launch = launches_.emplace_back(job, crew_, steps, start, company_, cus_);
  cus_.invalidate_data_caches(job.options.cus);
  dispatcher_.add(launch.queue(), start);
  return launch;
}

void TimedRun::remove(TimedLaunch& launch) {
  dispatcher_.remove(launch.queue());
  launches_.remove_if([&](const TimedLaunch& one) { return &one == &launch; });
}

void TimedRun::resume(Cycle limit) {
  is_at_standstill_ = false;
  for (int window = 0; window < kWindowsBetweenPauses && now_ <= limit; ++window) {
    run_shared_levels();
    for (TimedLaunch& launch : launches_) {
      if (launch.reached(now_ - 1) - launch.start() <= launch.watchdog().max_cycles()) continue;
      examined_ = &launch;
      Residents stuck = residents(launch);
      stuck.may_grow |= launches_.size() > 1;
      launch.watchdog().give_up(stuck);
    }
    if (std::ranges::any_of(launches_, &TimedLaunch::done)) break;
    run_window();
  }
  for (const TimedLaunch& launch : launches_) launch.job().machine.float_mode.use({});
  ++pauses_;
  // The sooner a clash is found, the less is wasted.
  if (crew_ != nullptr && (done() || std::has_single_bit(pauses_) || crew_->has_many_marks()))
    crew_->require_no_clash();
  // Waves that have just been placed are not yet resident, and might end the wait.
  if (pauses_ % kPausesBetweenWatches == 0 && !is_between_windows_) watch_for_a_hang();
  for (TimedLaunch& launch : launches_) {
    if (launch.done()) launch.gather_tallies();
    if (Observer* observer = launch.job().options.observer) observer->reached(launch.reached(now_));
  }
}

void TimedRun::run_shared_levels() {
  const bool is_woven = std::exchange(is_between_windows_, true);
  if (crew_ == nullptr) {
    if (!is_woven) weave(device_.l2, cus_.in_use(), direction_, 0, nullptr);
    dispatcher_.run_until(now_);
  } else {
    // The dispatcher makes no use of L2, but it may add to the CUs in use.
    const std::vector<ComputeUnit*> cus(cus_.in_use().begin(), cus_.in_use().end());
    std::vector<std::atomic_flag> is_taken(device_.l2_shards);
    crew_->run(manner_, [&](int member) {
      if (member == 0) crew_->run_alone([&] { dispatcher_.run_until(now_); });
      // A member starts on the same shards each time, whose tags its thread has cached, and then helps with the others.
      const int first = device_.l2_shards * member / crew_->size();
      for (int offset = 0; offset < device_.l2_shards && !is_woven; ++offset) {
        const int shard = (first + offset) % device_.l2_shards;
        if (!is_taken[shard].test_and_set())
          weave(device_.l2, cus, direction_, shard, &launches_.front().counters_of(member));
      }
    });
  }
  device_.l2.advance_to(now_);
}

void TimedRun::run_window() {
  const Cycle end = now_ + window_;
  const bool skips_idle_time = launches_.front().job().options.skip_idle_time;
  direction_ = direction_ == Direction::kUp ? Direction::kDown : Direction::kUp;
  const auto run_cus = [&](int member) {
    const std::span<ComputeUnit* const> cus = cus_.of_member(member);
    for (std::size_t index = 0; index < cus.size(); ++index)
      nth(cus, index, direction_).run(now_, end, skips_idle_time);
  };
  if (crew_ == nullptr) {
    run_cus(0);
  } else {
    crew_->run(manner_, run_cus);
    const std::uint64_t before = std::exchange(events_, launches_.front().events());
    manner_ = events_ - before >= kEventsWorthSharing ? Crew::Manner::kSideBySide : Crew::Manner::kInTurn;
  }
  is_between_windows_ = false;
  now_ = end;
  for (TimedLaunch& launch : launches_) launch.answer_global_sync(now_);
}

Residents TimedRun::residents(const TimedLaunch& launch) const {
  return {launch.resident_groups(now_), launch.queue().unplaced_groups(), dispatcher_.may_place_more(launch.queue()),
          now_};
}

bool TimedRun::only_waits(TimedLaunch& launch) {
  examined_ = &launch;
  Residents waiting = residents(launch);
  if (waiting.groups.empty()) return waiting.unstarted_groups != 0;
  waiting.may_grow = true;
  return launch.watchdog().examine(waiting);
}

void TimedRun::watch_for_a_hang() {
  std::vector<TimedLaunch*> due;
  for (TimedLaunch& launch : launches_) {
    const std::uint64_t effort = host_effort(launch.statistics(now_), device_.device);
    if (launch.watchdog().is_due(effort, launch.queue().finished_groups)) due.push_back(&launch);
  }
  const auto may_grow = [&](const TimedLaunch& launch) { return dispatcher_.may_place_more(launch.queue()); };
  if (std::ranges::any_of(launches_, may_grow)) return;
  // One that has no wave is not examined, and so stays due. It alone is no reason to examine the others.
  std::erase_if(
      due, [](const TimedLaunch* launch) { return launch->queue().next_group == launch->queue().finished_groups; });
  if (due.empty()) return;

  bool all_wait = true;
  for (TimedLaunch* launch : due) all_wait &= only_waits(*launch);
  for (TimedLaunch& launch : launches_)
    all_wait = all_wait && (std::ranges::count(due, &launch) != 0 || only_waits(launch));
  is_at_standstill_ = all_wait && !dispatcher_.lift_throttles();
  if (is_at_standstill_ && company_ == RunAhead::Company::kNone) report_standstill();
}

void TimedRun::report_standstill() {
  TimedLaunch& first = *std::ranges::find_if(
      launches_, [&](const TimedLaunch& launch) { return !launch.resident_groups(now_).empty(); });
  examined_ = &first;
  Residents stuck = residents(first);
  if (launches_.size() == 1) first.watchdog().give_up_waiting(stuck, {});

  std::string others;
  for (const TimedLaunch& launch : launches_)
    others += describe_standstill(launch, launch.resident_groups(now_).size());
  if (std::ranges::any_of(launches_, [](const TimedLaunch& launch) { return launch.queue().unplaced_groups() != 0; }))
    others +=
        "\nKernels that wait for each other must fit the device together: give them fewer groups or registers, or CU "
        "masks.";
  stuck.unstarted_groups = 0;  // what would fit alone is beside the point
  first.watchdog().give_up_waiting(stuck, others);
}

const TimedLaunch* TimedRun::culprit() const {
  const auto faulted =
      std::ranges::find_if(launches_, [](const TimedLaunch& launch) { return launch.run_ahead().has_faulted(); });
  return faulted != launches_.end() ? &*faulted : examined_;
}

}  // namespace gcnsim::sim
