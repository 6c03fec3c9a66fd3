#include "tools/sweep/sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <utility>

#include "frontend/launch/bound_launch.h"
#include "frontend/support/limits.h"
#include "sim/sampling/shared_censuses.h"
#include "tools/analysis/contenders.h"
#include "tools/analysis/residency.h"
#include "tools/views/text.h"

namespace gcnsim::tools {
namespace {

constexpr double kNegligibleGain = 0.01;
// Most budgets lose by far, and those of a very long launch are slow to measure closely.
constexpr double kCareOfAFirstLook = 0.3;

// The values along one axis of a sweep, ascending. An axis that was not given has one value: unset.
std::vector<std::optional<int>> axis(std::vector<int> values) {
  if (values.empty()) return {std::nullopt};
  std::ranges::sort(values);
  return {values.begin(), std::unique(values.begin(), values.end())};
}

void check_point_limit(const frontend::LaunchSpec& spec) {
  const std::uint64_t points = axis(spec.vgprs).size() * axis(spec.sgprs).size() * axis(spec.reserve_vgprs).size();
  if (points > frontend::kMaxSweepPoints)
    throw InputError(
        fmt::format("vgprs, sgprs and reserve-vgprs make {} points, which passes the limit of {} for a sweep",
                    grouped(points), grouped(frontend::kMaxSweepPoints)));
}

class Sweeper {
 public:
  Sweeper(const frontend::LaunchSpec& spec, const JobOptions& options)
      : spec_(spec), options_(options), device_(frontend::launch_device(spec)), builder_(spec, *device_.target) {}

  Sweep run() {
    plan();
    builds_.resize(points_.size());
    faults_.resize(points_.size());
    cares_.resize(points_.size(), kCareOfAFirstLook);
    in_parallel(options_, "Compiling", points_.size(), [&](std::size_t job, const auto&) {
      compile(job);
      if (builds_[job]) size_up(job);
    });

    const std::vector<std::size_t> distinct = find_distinct_points();
    // One mode for all, so that no point wins by how it was measured.
    mode_ = spec_.mode.value_or(any_is_long_ ? sim::Mode::kSampled : sim::Mode::kTimed);
    // In order, which puts the small budgets, slow with their spills, first, and leaves short jobs to fill the end.
    in_parallel(options_, fmt::format("Simulating {} binaries", distinct.size()), distinct.size(),
                [&](std::size_t job, const auto& report) { simulate(distinct[job], report); });
    if (spec_.check) require_no_faults();
    measure_contenders(distinct);
    share_simulations();
    if (mode_ == sim::Mode::kSampled) dump_in_full();
    const std::size_t best = choose_best();
    return {std::move(points_), best};
  }

 private:
  // Needs no compiled code, so that the compiler's own choice need not be built before the rest.
  void plan() {
    std::vector<int> vgprs = spec_.vgprs;
    std::vector<int> reservations = spec_.reserve_vgprs;
    if (vgprs.empty() && reservations.empty() && spec_.sgprs.empty()) {
      const sim::Demand demand = builder_.has_source() ? sim::Demand{.group_items = builder_.planned_group_items()}
                                                       : frontend::launch_demand(spec_, builder_.build().kernel);
      for (const OccupancyStep& step : occupancy_steps(device_, demand)) {
        if (step.vgprs > demand.vgprs) (builder_.has_source() ? vgprs : reservations).push_back(step.vgprs);
      }
    }

    points_.emplace_back();
    for (const auto vgpr_budget : axis(vgprs)) {
      for (const auto sgpr_budget : axis(spec_.sgprs)) {
        for (const auto reservation : axis(reservations)) {
          if (vgpr_budget || sgpr_budget || reservation) points_.push_back({{vgpr_budget, sgpr_budget}, reservation});
        }
      }
    }
  }

  void compile(std::size_t index) {
    SweepPoint& point = points_[index];
    try {
      frontend::Build build = builder_.build(point.budget);
      if (build.meets_budget()) {
        builds_[index] = std::move(build);
      } else {
        point.notes = std::move(build.notes);
        point.failure = build.budget_failure();
      }
    } catch (const frontend::BudgetError& error) {
      point.failure = error.what();
    }
  }

  // Marks the points that would repeat an earlier simulation, and returns the others.
  std::vector<std::size_t> find_distinct_points() {
    std::map<std::pair<frontend::Hash, std::optional<int>>, std::size_t> first_seen;
    std::vector<std::size_t> distinct;
    for (std::size_t index = 0; index < points_.size(); ++index) {
      if (!builds_[index]) continue;
      const auto [first, is_new] =
          first_seen.try_emplace({builds_[index]->identity(), points_[index].reserve_vgprs}, index);
      if (is_new) {
        distinct.push_back(index);
      } else {
        points_[index].same_as = first->second;
      }
    }
    return distinct;
  }

  // Binding the compiler's choice refuses bad arguments before any time goes into simulating. Any other point that
  // cannot run has no say in the mode; it fails again, and is reported, when it is simulated.
  void size_up(std::size_t index) {
    if (index != 0 && (spec_.mode || any_is_long_)) return;
    failure_of_point(index, [&] {
      sim::Gpu gpu(device_);
      const frontend::BoundLaunch launch(gpu, spec_, *builds_[index], points_[index].reserve_vgprs);
      if (!any_is_long_ && launch.choose_mode() == sim::Mode::kSampled) any_is_long_ = true;
    });
  }

  // Only the compiler's own choice takes the sweep down with it.
  static std::string failure_of_point(std::size_t index, const std::function<void()>& work) {
    if (index != 0) return failure_of(work);
    work();
    return {};
  }

  // The earliest of those with the fewest cycles.
  std::size_t fastest() const {
    const auto cycles = [](const SweepPoint& point) {
      return point.run ? point.run->statistics.cycles : std::numeric_limits<sim::Cycle>::max();
    };
    return std::ranges::min_element(points_, {}, cycles) - points_.begin();
  }

  // A gain that sampling cannot vouch for is no reason to leave the compiler's choice.
  std::size_t choose_best() const {
    const std::size_t index = fastest();
    const TimeRange own = time_range(*points_.front().run);
    const TimeRange best = time_range(*points_[index].run);
    return own.overlaps(best) && own.seconds < (1 + kNegligibleGain) * best.seconds ? 0 : index;
  }

  // Runs again, with more care, the points of which sampling leaves open which is fastest.
  void measure_contenders(const std::vector<std::size_t>& distinct) {
    for (;;) {
      const std::size_t leader = fastest();
      const auto contends = [&](std::size_t index) {
        const auto& run = points_[index].run;
        // Binaries that differ only in their descriptors can run exactly alike.
        return run && run->statistics != points_[leader].run->statistics &&
               time_range(*run).overlaps(time_range(*points_[leader].run));
      };
      if (std::ranges::none_of(distinct, contends)) return;
      std::vector<std::size_t> again;
      for (const std::size_t index : distinct) {
        if (index != leader && !contends(index)) continue;
        if (const std::optional<double> care = greater_care(points_[index].run->statistics, cares_[index])) {
          cares_[index] = *care;
          again.push_back(index);
        }
      }
      if (again.empty()) return;
      in_parallel(options_, fmt::format("Measuring {} further", counted(again.size(), "contender")), again.size(),
                  [&](std::size_t job, const auto& report) { simulate(again[job], report); });
      if (spec_.check) require_no_faults();
    }
  }

  void require_no_faults() const {
    for (std::size_t index = 0; index < points_.size(); ++index) {
      if (faults_[index])
        throw Fault(fmt::format("for budget {}, {}", point_label(points_[index]), points_[index].failure));
    }
  }

  void dump_in_full() const {
    if (spec_.dumps.empty()) return;
    frontend::LaunchSpec spec = spec_;
    spec.mode = sim::Mode::kFunctional;
    spec.check = false;
    in_parallel(options_, "Running every group for --dump", 1, [&](std::size_t, const JobReport& report) {
      frontend::run_launch(spec, *builds_.front(), device_, {}, reporting_to(report));
    });
  }

  void simulate(std::size_t index, const JobReport& report) {
    SweepPoint& point = points_[index];
    frontend::LaunchSpec spec = spec_;
    spec.mode = mode_;
    // A point that is measured again keeps its check, but not a time that a failure has disproved.
    const std::optional<frontend::RunResult> earlier = std::exchange(point.run, std::nullopt);
    if (earlier) spec.check = false;
    if (index != 0 || mode_ == sim::Mode::kSampled) spec.dumps.clear();
    sim::RunOptions options = reporting_to(report);
    options.sampling_care = std::max(1.0, cares_[index]);
    options.care_if_long = cares_[index];
    options.censuses = &censuses_;
    point.failure = failure_of_point(index, [&] {
      try {
        point.run = frontend::run_launch(spec, *builds_[index], device_, point.reserve_vgprs, options);
        if (earlier) point.run->check = earlier->check;
      } catch (const Fault&) {
        faults_[index] = std::current_exception();
        throw;
      }
    });
  }

  void share_simulations() {
    for (std::size_t index = 0; index < points_.size(); ++index) {
      SweepPoint& point = points_[index];
      if (!point.same_as) continue;
      point.run = points_[*point.same_as].run;
      point.failure = points_[*point.same_as].failure;
      if (!point.run) continue;
      point.run->build = *builds_[index];
      point.run->simulate_seconds = 0;
    }
  }

  const frontend::LaunchSpec& spec_;
  const JobOptions& options_;
  sim::Device device_;
  sim::Mode mode_ = sim::Mode::kTimed;
  std::atomic<bool> any_is_long_ = false;
  frontend::KernelBuilder builder_;
  std::vector<SweepPoint> points_;
  std::vector<std::optional<frontend::Build>> builds_;  // by point; absent where its budget failed
  std::vector<std::exception_ptr> faults_;              // by point
  std::vector<double> cares_;                           // likewise
  sim::SharedCensuses censuses_;
};

// The cap on the point with the most VGPRs, if it has one.
std::optional<RegisterCap> cap_on_all(const Sweep& sweep) {
  std::optional<RegisterCap> highest;
  int most_used = 0;
  for (const SweepPoint& point : sweep.points) {
    if (!point.run) continue;
    most_used = std::max(most_used, point.run->build.kernel.vgprs);
    const std::optional<RegisterCap> cap = register_cap(*point.run);
    if (cap && (!highest || cap->vgprs > highest->vgprs)) highest = cap;
  }
  return highest && highest->vgprs >= most_used ? highest : std::nullopt;
}

}  // namespace

std::string point_label(const SweepPoint& point) {
  std::string label;
  if (point.budget.vgprs) label += fmt::format(" {}", *point.budget.vgprs);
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

Sweep sweep(const frontend::LaunchSpec& spec, const JobOptions& options) {
  check_point_limit(spec);
  Sweep result = Sweeper(spec, options).run();
  result.cap = cap_on_all(result);
  if (result.cap) {
    result.cap_trial = try_raising(*result.cap, spec, result.best_run(), options);
  } else {
    result.cap = register_cap(result.baseline());
  }
  return result;
}

}  // namespace gcnsim::tools
