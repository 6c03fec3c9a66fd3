#include "frontend/launch/launch_team.h"

#include <algorithm>
#include <deque>

#include "frontend/launch/bound_arguments.h"
#include "frontend/launch/bound_launch.h"
#include "frontend/runtime/device_heap.h"
#include "frontend/support/place.h"

namespace gcnsim::frontend {
namespace {

Request timed_as_first(const Request& request, const RunSpec& first) {
  Request timed = request;
  timed.run.mode = sim::Mode::kTimed;
  timed.run.warm = first.warm;
  timed.run.check = false;
  if (!timed.run.max_cycles) timed.run.max_cycles = first.max_cycles;
  timed.run.with.clear();
  return timed;
}

// The launches in one device's memory.
class BoundTeam {
 public:
  BoundTeam(std::span<const Teammate> team, const sim::Device& device, const std::vector<Assignment>& dumps = {})
      : team_(team),
        first_(
            std::make_shared<LaunchOnDevice>(device, timed_as_first(*team[0].request, spec()), team[0].build, dumps)) {
    std::vector earlier{&first_->launch.arguments().buffers()};
    for (const Teammate& other : team.subspan(1)) {
      at_place("--with " + other.build.kernel.name, [&] {
        others_.emplace_back(first_->gpu, timed_as_first(*other.request, spec()), other.build,
                             std::vector<Assignment>(), earlier);
      });
      earlier.push_back(&others_.back().arguments().buffers());
    }
  }

  BoundLaunch& at(std::size_t number) { return number == 0 ? first_->launch : others_[number - 1]; }
  const std::shared_ptr<LaunchOnDevice>& first() const { return first_; }

  std::vector<RunResult> run(const sim::RunOptions& options) {
    for (std::size_t number = 0; number < team_.size(); ++number)
      if (spec().check || team_[number].request->run.check) at(number).check(options);
    if (spec().warm) {
      const SavedHeap heap(first_->gpu.memory());
      overlap(options, false);
      for (std::size_t number = 0; number < team_.size(); ++number) at(number).restore_buffers();
      heap.restore();
    }
    std::vector<RunResult> results;
    for (const sim::Overlap::Ended& ended : overlap(options, true)) results.push_back(at(ended.number).finish(ended));
    return results;
  }

 private:
  const RunSpec& spec() const { return team_[0].request->run; }

  // Returns the launches in their own order.
  std::vector<sim::Overlap::Ended> overlap(sim::RunOptions options, bool is_observed) {
    if (!is_observed) options.events = nullptr;
    sim::Overlap overlap(first_->gpu, options.events);
    for (std::size_t number = 0; number < team_.size(); ++number) {
      options.observer = is_observed ? team_[number].observer : nullptr;
      at(number).join(overlap, options);
    }
    std::vector<sim::Overlap::Ended> all;
    try {
      while (!overlap.is_empty()) {
        const std::vector<sim::Overlap::Ended> ended = overlap.run_until();
        if (ended.empty()) overlap.report_standstill();
        all.insert(all.end(), ended.begin(), ended.end());
      }
    } catch (const Fault& fault) {
      throw at(overlap.culprit().value_or(0)).with_last_words(fault);
    }
    std::ranges::sort(all, {}, &sim::Overlap::Ended::number);
    return all;
  }

  std::span<const Teammate> team_;
  std::shared_ptr<LaunchOnDevice> first_;
  std::deque<BoundLaunch> others_;
};

// The last of `team` with the device to itself. The others only lend it their buffers.
std::shared_ptr<const RunResult> run_alone(std::span<const Teammate> team, const RunSpec& first, bool borrows,
                                           const sim::Device& device, const sim::RunOptions& options) try {
  if (borrows) return std::make_shared<const RunResult>(BoundTeam(team, device).at(team.size() - 1).run(options));
  return std::make_shared<const RunResult>(
      run_launch(timed_as_first(*team.back().request, first), team.back().build, device, options));
} catch (const Fault&) {
  return nullptr;  // it needs what another launch writes
}

}  // namespace

RunResult run_together(std::span<const Teammate> team, const sim::Device& device, const sim::RunOptions& options,
                       const std::vector<Assignment>& dumps) {
  const RunSpec& spec = team.front().request->run;
  if (spec.mode.value_or(sim::Mode::kTimed) != sim::Mode::kTimed)
    throw InputError("launches that run together are timed in full, so --with needs --mode timed or auto");
  // Each run is one part of the progress.
  const auto part = [&](std::size_t number) {
    sim::RunOptions some = options;
    if (number != 0) some.events = nullptr;
    if (options.progress)
      some.progress = [&, number](std::uint64_t done, std::uint64_t total) {
        options.progress(number * total + done, (team.size() + 1) * total);
      };
    return some;
  };
  std::vector<RunResult> results;
  std::vector<bool> borrows;
  std::shared_ptr<const LaunchOnDevice> kept;
  {
    BoundTeam together(team, device, dumps);
    results = together.run(part(0));
    for (std::size_t number = 0; number < team.size(); ++number)
      borrows.push_back(together.at(number).arguments().borrows());
    if (std::ranges::any_of(dumps, [](const Assignment& dump) { return !dump.output.empty(); }))
      kept = together.first();
  }
  for (std::size_t number = 0; number < team.size(); ++number)
    results[number].alone = run_alone(team.first(number + 1), spec, borrows[number], device, part(number + 1));
  RunResult first = results.front();
  for (const RunResult& other : std::span(results).subspan(1)) first.printed_text += other.printed_text;
  first.launches = std::move(results);
  first.kept = std::move(kept);
  return first;
}

}  // namespace gcnsim::frontend
