#include "sim/sampling/estimator.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "sim/arithmetic.h"
#include "sim/modes/thread_plan.h"
#include "sim/sampling/drift.h"
#include "sim/sampling/placement_uncertainty.h"
#include "sim/sampling/running_total.h"
#include "sim/threads/host_threads.h"

namespace gcnsim::sim {
namespace {

// A leap's expected error (its doubt) may be this share of its own time, plus this share of the launch's.
constexpr double kDoubtRate = 0.02;
constexpr double kDoubtOfLaunch = 0.005;
// A leap whose correction exceeds the first share of the launch is redone, short enough to need only the second.
constexpr double kLargestCorrection = 0.02;
constexpr double kWantedCorrection = 0.008;
// Limits the first leap so that its speeds are always checked: waves that start together stay in step for a while.
constexpr double kFirstLeapShare = 0.4;
// Groups that may drift apart are taken to stay in step once they have for this many rounds.
constexpr int kRoundsToWatch = 8;
// If group placement could move the end by more than this share of the launch, the long groups' placement is timed.
constexpr double kMostUncertainty = 0.05;
// No more leaps are made while those so far may be off by more than this share of the time.
constexpr double kMostError = 0.05;
// The last few waves are quick to time and hard to project, so a tail within both these limits is timed.
constexpr double kShareOfTheRest = 0.06;
constexpr double kLongestRest = 6e6;
// A run that is exact so far is timed to its end if only this share is left: a leap would gain little for its error.
constexpr double kShareLeftOfAnExactRun = 0.3;
// Fast-forwarding a wave is about this many times as quick as timing it.
constexpr double kWindingGain = 20;

// The largest unexplained change of speed across a leap. A restart may find a different steady state from the real one.
constexpr double kMostSurprise = 0.2;
constexpr double kMostSurpriseAgain = 0.08;  // after the leap has been shortened
struct StartsMislead {};
// After such a change, a very long launch is tried once more with longer spans before it is timed in full.
constexpr double kCareOfALastTry = 4;

// Spans grow while their speeds differ by more than the first share, and shrink again below the second.
constexpr double kNoisy = 0.03;
constexpr double kQuiet = 0.01;
constexpr double kSpanGrowth = 1.5;
constexpr double kShortestSpans = 0.5;  // times the usual length
constexpr double kLongestSpans = 4;
// A restart is not quite like the real run, so a leap must save this many times the cycles that were timed for it.
constexpr double kLeastGain = 2;
// A leap that gains less than the first factor is allowed only a small expected error.
constexpr double kGainOfAShortLeap = 20;
constexpr double kMostDoubtOfAShortLeap = 0.05;
// The most by which the measured speeds may mispredict the work that was timed before them.
constexpr double kMostHindsight = 0.03;
// Speeds this noisy even over long spans come from waves moving in convoy, which a restart would break up.
constexpr double kMostNoiseToBreak = 0.02;

// Whether the launch is short enough to time in full. A job with some of its groups is treated as the launch would be.
bool is_launch_worth_timing(const Job& job, const WorkProfile& profile) {
  return profile.instructions() *
             (static_cast<double>(job.launch.group_count()) / static_cast<double>(profile.groups())) <=
         kWorthTiming;
}

// Collects tallies and ignores events. Only the measurement that starts with the launch reports events.
class TallyKeeper final : public Observer {
 public:
  bool watches(int /*cu*/) const override { return false; }
  void charged(const Charge& /*charge*/) override {}
};

class Estimator {
 public:
  Estimator(const Job& job, const Census& census, L2Cache& l2, Cycle start, double care, int threads)
      : profile_(census.profile),
        sliced_(job, census.steering_stores),
        job_(sliced_.job()),
        blocks_(sliced_, Blocks::Accesses::kSteering),
        l2_(l2),
        start_(start),
        care_(care),
        threads_(threads) {}

  Estimate run() {
    measure_from(LaunchProgress(job_, profile_), 0, job_.options.observer);
    allow_for_drift();
    for (;;) {
      const auto report = [this](double timed) { report_progress(timed); };
      if (must_time_on()) {
        measurement_->coast(report);
      } else {
        measurement_->run_span(std::max(kShortestSpans, care_) * span_length_, report, half_a_round_);
      }
      note_span();
      if (measurement_->done()) {
        if (unchecked_) accept(*unchecked_, 0);
        total_.add(*measurement_);
        return finish();
      }
      if (!measurement_->is_warm()) continue;
      SteadyState steady(job_, profile_, *measurement_, timed_kinds_);
      if (unchecked_ && !check_leap(steady)) continue;

      // After a change of speed, wait one more span: this state shares its first span with the one that saw the change.
      const bool follows_a_change = std::exchange(was_changing_, steady.is_changing_speed());
      if (must_time_on() || wants_longer_spans(steady) || follows_a_change) continue;
      recall_noise(steady);
      Leap leap = leap_from(steady, limits());
      if (!is_worth_making(leap, steady) || (!total_.has_leapt() && !is_placement_certain(steady))) continue;
      total_.add(*measurement_);
      unchecked_.emplace(Unchecked{std::move(steady), std::move(leap)});
      if (unchecked_->leap.end.done()) {
        accept(*unchecked_, 0);
        return finish();
      }
      measure_after_leap();
    }
  }

 private:
  struct Unchecked {
    SteadyState before;
    Leap leap;
    double warm_up = 0;  // cycles to add for the measurement after it
    bool is_remade = false;
  };

  void measure_from(LaunchProgress progress, double backlog, Observer* observer) {
    measurement_.reset();
    trial_.reset();
    was_changing_ = false;
    trial_.emplace(job_.machine.memory);
    const Cycle now = round_up<Cycle>(start_ + std::llround(total_.cycles()), job_.device.cu_simds);
    measurement_.emplace(job_, blocks_, std::move(progress), backlog, l2_, now, observer, threads_);
  }

  Observer* later_observer() { return job_.options.observer != nullptr ? &tally_keeper_ : nullptr; }
  void measure_after_leap() { measure_from(unchecked_->leap.end, unchecked_->before.backlog, later_observer()); }

  void allow_for_drift() {
    const Drift drift = care_ == kTimeEverything ? Drift::kNone : drift_of(job_, profile_);
    if (drift == Drift::kNone) return;
    half_a_round_ = instructions_in_a_round(job_, profile_) / 2;
    const auto run_span = [this](double least_instructions) {
      measurement_->run_span(kShortestSpans, [this](double) { report_progress(0); }, least_instructions);
    };
    run_span(0);
    note_span();
    run_span(half_a_round_);
    // Looks in the middle of each round, where no group is starting or ending.
    int round = 1;
    for (;; ++round) {
      for (int half = 0; half < 2; ++half) run_span(half_a_round_);
      if (!keeps_step(measurement_->marks().back().progress)) break;
      if (round == kRoundsToWatch) return;
    }
    if (drift == Drift::kLasting && is_worth_timing()) {
      care_ = kTimeEverything;
      return;
    }
    // Neither that measurement nor the next counts towards the total.
    measure_from(spread_by_instructions(job_, profile_), 0, later_observer());
    while (!measurement_->is_warm()) run_span(0);
    if (measurement_->done()) throw StartsMislead{};
    const SteadyState steady(job_, profile_, *measurement_, timed_kinds_);
    const Leap leap = leap_out_of_step(job_, profile_, steady);
    total_.add(leap, steady, 0, 0);
    total_.set_placement_error(error_of_drift(leap, round));
    measure_from(leap.end, steady.backlog, later_observer());
  }

  void note_span() {
    const WorkTotals& totals = measurement_->marks().back().totals;
    if (unchecked_ && measurement_->residency().size() == 1)
      unchecked_->warm_up = warm_up_correction(unchecked_->leap, unchecked_->before, totals);
    if (cold_cycles_ == 0) cold_cycles_ = totals.cycles;
  }

  void report_progress(double timed) const {
    const double done = total_.instructions() + (unchecked_ ? unchecked_->leap.instructions : 0) + timed;
    job_.report(std::llround(std::min(done, profile_.instructions())), std::llround(profile_.instructions()));
  }

  bool is_worth_timing() const { return care_ >= 1 && is_launch_worth_timing(job_, profile_); }
  // The factor by which tolerances are widened: above 1 for a rough estimate.
  double laxity() const { return std::max(1.0, 1 / care_); }
  double elapsed() const { return total_.cycles() + measurement_->marks().back().totals.cycles; }
  double least_total(double known) const {
    return std::max(known, measurement_->marks().back().progress.least_cycles());
  }

  bool must_time_on() const {
    if (care_ == kTimeEverything) return true;
    if (unchecked_ || measurement_->marks().empty()) return false;
    const LaunchProgress& progress = measurement_->marks().back().progress;
    const double rest =
        profile_.instructions() - total_.instructions() - measurement_->marks().back().totals.instructions;
    if (rest < std::min(kLongestRest / laxity() / laxity(), kShareOfTheRest * profile_.instructions())) return true;
    if (!total_.has_leapt() && is_worth_timing() && rest < kShareLeftOfAnExactRun * profile_.instructions())
      return true;
    if (!total_.has_leapt()) return progress.placed_groups() < unbroken_until_ || progress.stragglers_share_a_simd();
    return total_.error_cycles() > kMostError * laxity() * least_total(elapsed());
  }

  bool wants_longer_spans(const SteadyState& steady) {
    const double noise = steady.unsteadiness * care_;
    if (steady.is_changing) measurement_->forget_the_past();
    noisy_states_ = noise >= kNoisy && !steady.is_changing ? noisy_states_ + 1 : 0;
    if (noise < kQuiet || steady.is_changing) span_length_ = std::max(1.0, span_length_ / kSpanGrowth);
    // One noisy state is often just the end of a change, so wait for a second.
    if (noisy_states_ < 2 || span_length_ * kSpanGrowth > kLongestSpans) return false;
    span_length_ *= kSpanGrowth;
    return true;
  }

  // Raises the state's noise to a running average, because two spans can agree by chance.
  void recall_noise(SteadyState& steady) {
    if (steady.is_changing) return;
    noise_ = std::hypot(steady.unsteadiness, noise_.value_or(steady.unsteadiness)) / std::numbers::sqrt2;
    steady.unsteadiness = std::max(steady.unsteadiness, *noise_);
  }

  LeapLimits limits() const {
    const double care = std::max(1.0, care_);
    LeapLimits limits{kDoubtRate / care, kDoubtOfLaunch / care, elapsed(), least_total(0),
                      laxity(),          half_a_round_ != 0};
    // A long launch meets each brief change many times, and cannot stop to time them all.
    if (!is_worth_timing()) limits.doubt_rate *= 2;
    if (!total_.has_leapt() && care_ >= 1 && half_a_round_ == 0)
      limits.instructions = kFirstLeapShare * profile_.instructions();
    return limits;
  }

  bool is_worth_making(const Leap& leap, const SteadyState& steady) const {
    const bool is_in_convoy = span_length_ > 1 && steady.unsteadiness > kMostNoiseToBreak;
    if (is_in_convoy && is_worth_timing()) return false;
    if (leap.end.done()) return true;
    if (leap.cycles < kLeastGain * steady.timed.cycles) return false;
    const bool is_short = leap.cycles < kGainOfAShortLeap * steady.timed.cycles;
    if (is_short && leap.doubt(steady, laxity()) > kMostDoubtOfAShortLeap * leap.cycles) return false;
    double wound = 0;
    for (const LaunchProgress::Task& task : leap.end.tasks()) wound += task.position();
    return wound < kWindingGain * leap.instructions && hindsight(steady, *measurement_) <= kMostHindsight * laxity();
  }

  // Whether group placement is certain enough for a first leap. If not, timing goes on, since it places groups exactly.
  bool is_placement_certain(const SteadyState& steady) {
    const PlacementUncertainty uncertainty = placement_uncertainty(steady, elapsed(), kMostUncertainty * laxity());
    if (uncertainty.share > kMostUncertainty * laxity()) unbroken_until_ = end_of_long_groups(profile_);
    if (steady.end.placed_groups() < unbroken_until_) return false;
    total_.set_placement_error(uncertainty.cycles);
    return true;
  }

  // Accepts the last leap with a correction, or else redoes it shorter and returns false.
  bool check_leap(const SteadyState& after) {
    Unchecked& made = *unchecked_;
    const auto [extra, surprise] = check(made.leap, made.before, after);
    // A rough estimate (care below 1) accepts any leap, and just states a larger error.
    const double most_surprise = made.is_remade && is_worth_timing() ? kMostSurpriseAgain : kMostSurprise;
    if (care_ >= 1 && surprise > most_surprise) throw StartsMislead{};
    const double share = std::abs(extra) / least_total(elapsed() + made.leap.cycles) * care_;
    if (share <= kLargestCorrection || care_ < 1) {
      accept(made, extra);
      unchecked_.reset();
      return true;
    }
    LeapLimits shorter = limits();
    shorter.elapsed = total_.cycles();
    shorter.cycles = made.leap.cycles * kWantedCorrection / share;
    made.is_remade = true;
    made.leap = leap_from(made.before, shorter);
    measure_after_leap();
    return false;
  }

  void accept(const Unchecked& made, double correction) {
    total_.add(made.leap, made.before, correction, made.warm_up);
  }

  Estimate finish() {
    if (job_.options.observer != nullptr) total_.tell(*job_.options.observer);
    l2_.settle();
    return {total_.statistics(profile_), cold_cycles_ / total_.cycles()};
  }

  const WorkProfile& profile_;
  SlicedJob sliced_;
  const Job& job_;
  Blocks blocks_;
  L2Cache& l2_;
  Cycle start_;
  double care_;
  int threads_;
  TimedKinds timed_kinds_;
  double span_length_ = 1;
  double half_a_round_ = 0;  // the least instructions in a span, if groups may drift
  bool was_changing_ = false;
  int noisy_states_ = 0;         // in a row
  std::optional<double> noise_;  // a running average of the unsteadiness
  TallyKeeper tally_keeper_;
  std::optional<isa::AddressSpace::Trial> trial_;
  std::optional<Measurement> measurement_;
  std::optional<Unchecked> unchecked_;  // the leap before `measurement_`
  RunningTotal total_{care_};           // everything before those two
  double cold_cycles_ = 0;
  std::uint64_t unbroken_until_ = 0;  // no leap until this many groups are placed
};

}  // namespace

std::optional<Estimate> estimate_launch(const Job& job, const Census& census, L2Cache& l2, Cycle start) {
  const L2Cache as_found = l2;
  const bool is_long = !is_launch_worth_timing(job, census.profile);
  const double usual = job.options.sampling_care;
  // Only a slice that changes no buffer is free of races.
  int threads = census.changes_buffers ? 1 : threads_for_a_slice(job, Mode::kTimed);
  for (double care = is_long ? job.options.care_if_long.value_or(usual) : usual;;) {
    try {
      std::optional<Estimate> estimate;
      const auto run = [&] { estimate = Estimator(job, census, l2, start, care, threads).run(); };
      threads > 1 ? with_threads(job.options.threads, run) : run();
      return estimate;
    } catch (const isa::NeedsOneThread&) {
      threads = 1;
      l2 = as_found;
    } catch (const StartsMislead&) {
      care = is_long && care < kCareOfALastTry ? kCareOfALastTry : kTimeEverything;
      l2 = as_found;
    } catch (const Measurement::PathsDiffer&) {
      l2 = as_found;
      return std::nullopt;
    } catch (const Blocks::UnforeseenCode&) {
      l2 = as_found;
      return std::nullopt;
    }
  }
}

}  // namespace gcnsim::sim
