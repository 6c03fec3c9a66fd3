#include "tools/experiment/sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "frontend/launch/bound_launch.h"
#include "frontend/runtime/rebudget.h"
#include "frontend/support/limits.h"
#include "sim/modes/timed_launch.h"
#include "sim/sampling/shared_censuses.h"
#include "tools/analysis/contenders.h"
#include "tools/analysis/residency.h"
#include "tools/experiment/reruns.h"
#include "tools/text/text.h"

namespace gcnsim::tools {
namespace {

constexpr double kNegligibleGain = 0.01;
// Samples coarsely at first: most budgets lose by far, and a very long launch is slow to measure precisely.
constexpr double kCareOfAFirstLook = 0.3;
// Limits on sim::host_effort(), of all the contenders together, for timing them in full after samples of one die. Such
// a sample keeps most of its error however long it is, and the whole of a device of many dies is slow to time.
constexpr std::uint64_t kEffortForAllDies = 30'000'000;
constexpr std::uint64_t kEffortForOneDie = 50'000'000;

// The values along one axis of a sweep, ascending. An axis that was not given has one value: unset.
std::vector<std::optional<int>> axis(std::vector<int> values) {
  if (values.empty()) return {std::nullopt};
  std::ranges::sort(values);
  return {values.begin(), std::unique(values.begin(), values.end())};
}

bool is_of_one_die(const sim::Statistics& statistics) {
  return statistics.sampling && statistics.sampling->is_of_one_die;
}

// It leaves out the sampling error, whose rounding depends on more than the run.
bool ran_alike(const sim::Statistics& one, const sim::Statistics& other) {
  return one.cycles == other.cycles && one.stalls == other.stalls && one.counters == other.counters;
}

void check_point_limit(const frontend::RegisterLists& lists) {
  const std::uint64_t points = axis(lists.vgprs).size() * axis(lists.sgprs).size() * axis(lists.reserve_vgprs).size();
  if (points > frontend::kMaxSweepPoints)
    throw InputError(
        fmt::format("vgprs, sgprs and reserve-vgprs make {} points, which passes the limit of {} for a sweep",
                    grouped(points), grouped(frontend::kMaxSweepPoints)));
}

// A budget for each occupancy step; or for machine code, a reservation at those above its own.
frontend::RegisterLists occupancy_step_lists(const frontend::Executable& executable, const frontend::Request& request,
                                             const sim::Device& device) {
  // A source's steps need no back end, so all points can then compile in parallel.
  const bool has_source = executable.module() != nullptr;
  const sim::Demand demand = has_source ? sim::Demand{.group_items = planned_group_items(executable, request)}
                                        : launch_demand(request, launch_build(executable, request).kernel);
  frontend::RegisterLists lists;
  for (const OccupancyStep& step : occupancy_steps(device, demand)) {
    if (has_source || step.vgprs < demand.vgprs) {
      lists.vgprs.push_back(step.vgprs);
    } else if (step.vgprs > demand.vgprs) {
      lists.reserve_vgprs.push_back(step.vgprs);
    }
  }
  return lists;
}

// Every combination of the lists.
void add_settings(std::vector<SweepPoint>& points, const frontend::RegisterLists& registers,
                  bool by_rewriting = false) {
  for (const auto vgprs : axis(registers.vgprs))
    for (const auto sgprs : axis(registers.sgprs))
      for (const auto reservation : axis(registers.reserve_vgprs))
        if (vgprs || sgprs || reservation) points.push_back({{vgprs, sgprs, by_rewriting}, reservation});
}

// The compiler's own choice, and then the others.
std::vector<SweepPoint> settings_to_try(Engine& engine, frontend::Request request, frontend::RegisterLists registers,
                                        const sim::Device& device) {
  const bool adds_rewritten = std::exchange(request.compile.budget, {}).by_rewriting;
  const auto executable = engine.executable(request.compile, *device.target);
  std::vector<SweepPoint> points(1);
  if (registers.vgprs.empty() && registers.sgprs.empty() && registers.reserve_vgprs.empty()) {
    registers = occupancy_step_lists(*executable, request, device);
    add_settings(points, {.vgprs = registers.vgprs});
    add_settings(points, {.reserve_vgprs = std::exchange(registers.reserve_vgprs, {})});
  } else {
    add_settings(points, registers);
  }
  if (!adds_rewritten || executable->module() == nullptr) return points;
  const frontend::Build own_choice = launch_build(*executable, request);
  std::erase_if(registers.vgprs, [&](int vgprs) { return fits_already(own_choice, vgprs); });
  if (!registers.vgprs.empty()) add_settings(points, registers, true);
  std::ranges::stable_sort(points, {}, [](const SweepPoint& point) { return point.budget.vgprs; });
  return points;
}

class Sweeper {
 public:
  Sweeper(Engine& engine, const frontend::Request& request, const std::shared_ptr<const sim::Device>& device,
          std::vector<SweepPoint> settings)
      : engine_(engine), points_(std::move(settings)) {
    for (const SweepPoint& point : points_) {
      Point& plan = plans_.emplace_back(Point{.request = request, .device = device, .is_essential = plans_.empty()});
      plan.request.compile.budget = point.budget;
      plan.request.run.reserve_vgprs = point.reserve_vgprs;
      plan.tuning.care_if_long = kCareOfAFirstLook;
      plan.tuning.may_time_one_die = true;
      plan.tuning.censuses = &censuses_;
    }
  }

  Sweep run(const std::vector<frontend::Assignment>& dumps) && {
    plans_.front().dumps = dumps;
    engine_.prepare(plans_);
    Point complete = plans_.front();
    // A sampled sweep dumps in a separate run. Completing the first point's buffers would make its hash incomparable.
    const bool dumps_apart = !dumps.empty() && complete.request.run.mode == sim::Mode::kSampled;
    if (dumps_apart) plans_.front().dumps.clear();

    // Points start in order, so the small budgets, slow with their spills, go first and short jobs fill the end.
    std::vector<Outcome> outcomes = engine_.evaluate("Simulating " + counted(plans_.size(), "budget"), plans_);
    for (std::size_t index = 0; index < points_.size(); ++index) {
      points_[index].same_as = outcomes[index].same_as;
      record(index, std::move(outcomes[index]));
    }
    measure_contenders();
    if (dumps_apart) {
      complete.request.run.mode = sim::Mode::kFunctional;
      complete.request.run.check = false;
      engine_.evaluate("Running every group for --dump", {&complete, 1});
    }
    const std::size_t best = choose_best();
    return {std::move(points_), best};
  }

 private:
  // Stores a point's outcome. A rerun keeps the earlier check report, but a failed rerun discards the earlier time.
  void record(std::size_t index, Outcome outcome) {
    SweepPoint& point = points_[index];
    const std::optional<frontend::RunResult> earlier = std::exchange(point.run, std::nullopt);
    point.failure = outcome.failure;
    if (outcome.build && !outcome.build->meets_budget()) point.notes = outcome.build->notes;
    try {
      point.run = std::move(outcome).take().run;
      if (earlier) point.run->check = earlier->check;
    } catch (const Fault&) {
      if (plans_[index].request.run.check)
        throw Fault(fmt::format("for budget {}, {}", point_label(point), point.failure));
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the point's row gives it
    }
  }

  // The earliest of those with the fewest cycles.
  std::size_t fastest() const {
    const auto cycles = [](const SweepPoint& point) {
      return point.run ? point.run->cycles() : std::numeric_limits<sim::Cycle>::max();
    };
    return std::ranges::min_element(points_, {}, cycles) - points_.begin();
  }

  // The fastest point, or the compiler's own choice if the gain is tiny and within the sampling error.
  std::size_t choose_best() const {
    const std::size_t index = fastest();
    const TimeRange own = time_range(*points_.front().run);
    const TimeRange best = time_range(*points_[index].run);
    return own.overlaps(best) && own.seconds < (1 + kNegligibleGain) * best.seconds ? 0 : index;
  }

  const sim::Statistics& statistics_of(std::size_t index) const { return points_[index].run->statistics; }

  // The first point that ran exactly as each did. Binaries that differ only in their descriptors can.
  std::vector<std::size_t> first_alike() const {
    std::vector<std::size_t> first(points_.size());
    for (std::size_t index = 0; index < points_.size(); ++index) {
      const auto is_alike = [&](const SweepPoint& other) {
        return other.run && ran_alike(other.run->statistics, statistics_of(index));
      };
      first[index] = points_[index].run ? std::ranges::find_if(points_, is_alike) - points_.begin() : index;
    }
    return first;
  }

  // Retunes the contenders for a more precise run, and returns those that can have one.
  std::vector<std::size_t> retune(const std::vector<std::size_t>& contenders) {
    const sim::Device& device = *plans_.front().device;
    std::uint64_t effort = 0;
    for (const std::size_t index : contenders) effort += sim::host_effort(statistics_of(index), device);
    std::vector<std::size_t> retuned;
    for (const std::size_t index : contenders) {
      sim::RunOptions& tuning = plans_[index].tuning;
      std::optional<double> care = greater_care(statistics_of(index), tuning.care_if_long.value());
      if (is_of_one_die(statistics_of(index))) {
        if (effort <= kEffortForAllDies) {
          tuning.may_time_one_die = false;
          care = sim::kTimeEverything;
        } else if (care > 1 && effort / device.dies > kEffortForOneDie) {
          continue;
        }
      }
      if (!care) continue;
      tuning.care_if_long = care;
      tuning.sampling_care = std::max(1.0, *care);
      retuned.push_back(index);
    }
    return retuned;
  }

  // Reruns, with larger samples, the points that are too close to the fastest for sampling to rank them.
  void measure_contenders() {
    for (;;) {
      const std::vector<std::size_t> first = first_alike();
      const TimeRange leader = time_range(*points_[fastest()].run);
      std::vector<std::size_t> contenders;
      for (std::size_t index = 0; index < points_.size(); ++index) {
        if (first[index] != index || !points_[index].run) continue;
        if (index == fastest() || time_range(*points_[index].run).overlaps(leader)) contenders.push_back(index);
      }
      if (contenders.size() == 1) return;
      const std::vector<std::size_t> indices = retune(contenders);
      if (indices.empty()) return;
      std::vector<Point> again;
      for (const std::size_t index : indices) again.emplace_back(plans_[index]).request.run.check = false;
      std::vector<Outcome> outcomes =
          engine_.evaluate(fmt::format("Measuring {} further", counted(again.size(), "contender")), again);
      for (std::size_t job = 0; job < again.size(); ++job) record(indices[job], std::move(outcomes[job]));
      for (std::size_t index = 0; index < points_.size(); ++index) {
        if (first[index] != index) follow(index, first[index]);
      }
    }
  }

  // Gives a point the latest measurement of one that ran exactly as it did.
  void follow(std::size_t index, std::size_t measured) {
    std::optional<frontend::RunResult>& run = points_[index].run;
    const std::optional<frontend::RunResult>& other = points_[measured].run;
    // Otherwise the point's hash would not be of the groups that the measurement names, and it needs its own rerun.
    if (!other || other->completed_groups() != run->completed_groups()) return;
    plans_[index].tuning = plans_[measured].tuning;
    run->statistics = other->statistics;
  }

  Engine& engine_;
  std::vector<Point> plans_;
  std::vector<SweepPoint> points_;  // one for each plan
  sim::SharedCensuses censuses_;
};

// The cap on the point with the most VGPRs, if it has one.
std::optional<RegisterCap> cap_on_all(const Sweep& sweep) {
  std::optional<RegisterCap> highest;
  int most_used = 0;
  for (const SweepPoint& point : sweep.points) {
    if (!point.run) continue;
    most_used = std::max(most_used, point.run->build.kernel.combined_vgprs());
    const std::optional<RegisterCap> cap = register_cap(*point.run);
    if (cap && (!highest || cap->vgprs > highest->vgprs)) highest = cap;
  }
  return highest && highest->vgprs >= most_used ? highest : std::nullopt;
}

}  // namespace

std::string point_label(const SweepPoint& point) {
  std::string label;
  if (point.budget.vgprs) label += fmt::format(" {}{}", point.budget.by_rewriting ? "b" : "", *point.budget.vgprs);
  if (point.budget.sgprs) label += fmt::format(" s{}", *point.budget.sgprs);
  if (point.reserve_vgprs) label += fmt::format(" r{}", *point.reserve_vgprs);
  return label.empty() ? "compiler" : label.substr(1);
}

std::vector<std::size_t> Sweep::differing_outputs() const {
  std::vector<std::size_t> differing;
  std::map<std::uint64_t, std::string_view> first_hash;
  for (std::size_t index = 0; index < points.size(); ++index) {
    const auto& run = points[index].run;
    if (run && first_hash.try_emplace(run->completed_groups(), run->output_hash).first->second != run->output_hash)
      differing.push_back(index);
  }
  return differing;
}

std::vector<frontend::Note> Sweep::notes() const {
  std::vector<frontend::Note> all = best_run().notes();
  for (const SweepPoint& point : points) add_new_notes(all, point.notes);
  return all;
}

Sweep sweep(Engine& engine, const frontend::Request& request, const frontend::RegisterLists& registers,
            const std::vector<frontend::Assignment>& dumps) {
  check_point_limit(registers);
  const auto device = std::make_shared<const sim::Device>(launch_device(request));
  Sweep result = Sweeper(engine, request, device, settings_to_try(engine, request, registers, *device)).run(dumps);
  result.cap = cap_on_all(result);
  if (result.cap) {
    result.cap_trial = try_raising(engine, *result.cap, request, result.best_run());
  } else {
    result.cap = register_cap(result.baseline());
  }
  return result;
}

}  // namespace gcnsim::tools
