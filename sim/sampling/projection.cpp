#include "sim/sampling/projection.h"

#include <algorithm>
#include <cmath>

namespace gcnsim::sim {
namespace {

// A small distance is mostly noise, and says little. At 0.5, a speed may be off by half.
constexpr double kDoubtForSquaredDistance = 2;
constexpr double kFarthest = 0.7;  // at which the doubt is all of the time
// A leap may pass through work that is further than this from what was timed, but does not stop in it.
constexpr double kFarthestLanding = 0.2;
constexpr double kNegligibleShare = 0.004;  // of a launch's time
// The distance that stands for all which the census cannot see.
constexpr double kUnseenDistance = 0.1;
// Of a leap, to which a change found at its end may reach back.
constexpr double kMostShareOfAChange = 0.6;
// Where all groups are the same, the flow need only show its rate for so many rounds, and leave as many for the tail.
constexpr double kRoundsOfTheSame = 6;
constexpr double kMostNoise = 0.12;
constexpr double kFinestResidency = 256;  // parts of a leap

Ledger between(const Measurement::Mark& from, const Measurement::Mark& to) {
  Ledger ledger = to.ledger;
  ledger.add(from.ledger, -1);
  return ledger;
}

double beyond_noise(double distance) { return std::pow(std::max(0.0, distance - kUnseenDistance), 2); }

Ledger replay(Flow flow, const Speeds& speeds, double cycles) {
  Ledger ledger = flow.empty_ledger();
  flow.run(speeds, cycles, ledger);
  return ledger;
}

class Leaper {
 public:
  Leaper(const SteadyState& steady, const Reach& reach) : steady_(steady), reach_(reach), leap_{steady.end} {}

  Leap go() {
    // It lands a stride before the work changes, so that timing has warmed up by then.
    Leap landing = leap_;
    double far_doubt = 0;
    while (!leap_.end.done()) {
      Leap before = leap_;
      Ledger stride = leap_.end.empty_ledger();
      const double rest = reach_.cycles - leap_.cycles;
      if (rest <= 0) break;
      leap_.end.run(steady_.speeds, std::min(stride_cycles(), rest), stride, std::min(rest, longest_stride()));
      if (stride.cycles <= 0) break;
      const double distance = std::min(kFarthest, steady_.speeds.distance(stride));
      add({stride.cycles, stride.wave_cycles, stride.instructions, distance * distance * stride.cycles});
      if (distance > kFarthestLanding) far_doubt += kDoubtForSquaredDistance * distance * distance * stride.cycles;
      const double of_launch =
          reach_.doubt_of_launch * reach_.laxity * std::max(reach_.least_total, reach_.elapsed + leap_.cycles);
      if (far_doubt > of_launch || leap_.doubt(steady_, reach_.laxity) > reach_.doubt_rate * leap_.cycles + of_launch) {
        // Where timing takes no share of the launch to speak of, it matters little how it starts.
        return steady_.timed.cycles < kNegligibleShare * (reach_.elapsed + leap_.cycles) ? before : landing;
      }
      if (leap_.end.done()) break;
      if (distance <= kFarthestLanding && is_near_) landing = std::move(before);
      is_near_ = distance <= kFarthestLanding;
      if (leap_.cycles >= reach_.cycles || leap_.instructions >= reach_.instructions) return is_near_ ? leap_ : landing;
      skip_the_same();
    }
    return leap_;
  }

 private:
  struct Sums {
    double cycles = 0;
    double wave_cycles = 0;
    double instructions = 0;
    double departure = 0;
  };

  // Work that is noisy is judged in strides as long as were timed, and other work in shorter ones.
  double stride_cycles() const {
    return steady_.timed.cycles * (steady_.unsteadiness < reach_.doubt_rate / 2 ? 0.5 : 1);
  }
  // While no strand ends a stretch nothing changes, and strides can grow.
  double longest_stride() const { return leap_.cycles / 8; }

  void add(const Sums& part) {
    leap_.cycles += part.cycles;
    leap_.wave_cycles += part.wave_cycles;
    leap_.instructions += part.instructions;
    leap_.departure += part.departure;
    leap_.far_departure += part.cycles * beyond_noise(std::sqrt(part.departure / part.cycles));
    // Short strides are joined, so that a long leap's record stays small.
    if (leap_.residency.empty() || leap_.residency.back().cycles >= leap_.cycles / kFinestResidency)
      leap_.residency.emplace_back();
    Residency& latest = leap_.residency.back();
    const double cycles = latest.cycles + part.cycles;
    latest = {cycles, (latest.cycles * latest.waves + part.wave_cycles) / cycles};
    same_ = {same_.cycles + part.cycles, same_.wave_cycles + part.wave_cycles, same_.instructions + part.instructions,
             same_.departure + part.departure};
  }

  void skip_the_same() {
    const Flow::LikeGroups like = leap_.end.like_groups();
    if (like.groups == 0) same_ = {};
    const double rounds = kRoundsOfTheSame * like.round;
    if (like.groups == 0 || same_.instructions < rounds * like.instructions) return;
    const double instructions = std::min(reach_.instructions - leap_.instructions,
                                         (reach_.cycles - leap_.cycles) / same_.cycles * same_.instructions);
    const double groups =
        std::floor(std::min(static_cast<double>(like.groups) - rounds, instructions / like.instructions));
    const double times = groups * like.instructions / same_.instructions;
    const double doubt_rate =
        steady_.unsteadiness / reach_.laxity + kDoubtForSquaredDistance * same_.departure / same_.cycles;
    if (groups <= 0 || doubt_rate > reach_.doubt_rate) return;
    leap_.end.skip_groups(static_cast<std::uint64_t>(groups));
    add({times * same_.cycles, times * same_.wave_cycles, times * same_.instructions, times * same_.departure});
  }

  const SteadyState& steady_;
  Reach reach_;
  Leap leap_;
  bool is_near_ = true;  // in the latest stride
  Sums same_;            // since all the resident groups became the same
};

}  // namespace

SteadyState::SteadyState(const Job& job, const WorkProfile& profile, const Measurement& measurement, TimedKinds& known)
    : start(measurement.marks().front().flow),
      end(measurement.marks().back().flow),
      timed(between(measurement.marks().front(), measurement.marks().back())),
      account(measurement.marks().back().account.since(measurement.marks().front().account)),
      speeds(job.device, profile, timed, account.statistics.counters, known),
      backlog(measurement.marks().back().backlog) {
  const std::deque<Measurement::Mark>& marks = measurement.marks();
  Ledger both = end.empty_ledger();
  std::array<double, 2> ratios{};
  for (std::size_t span = 0; span < ratios.size(); ++span) {
    const Ledger real = between(marks[span], marks[span + 1]);
    const Ledger projected = replay(marks[span].flow, speeds, real.cycles);
    both.add(projected);
    is_changing |= speeds.distance(projected) > kUnseenDistance;
    ratios[span] = speeds.pivotal_ratio(real, projected);
  }
  speeds.fit(timed, both);
  // While queues grow, waves go faster than they can for long.
  const double queueing = std::abs(backlog - marks.front().backlog) / timed.cycles;
  unsteadiness = std::hypot(std::log(ratios[0] / ratios[1]), queueing) / 2;
  is_changing |= is_changing_speed();
}

bool SteadyState::is_changing_speed() const { return unsteadiness > kMostNoise; }

double hindsight(const SteadyState& steady, const Measurement& measurement) {
  const Ledger timed = between(measurement.early_mark(), measurement.marks().back());
  const Ledger projected = replay(measurement.early_mark().flow, steady.speeds, timed.cycles);
  return steady.speeds.distance(projected) < kUnseenDistance ? std::abs(std::log(steady.speeds.ratio(timed, projected)))
                                                             : 0;
}

double Leap::doubt(const SteadyState& from, double laxity) const {
  return from.unsteadiness / laxity * cycles + kDoubtForSquaredDistance * departure;
}

Leap leap_from(const SteadyState& steady, const Reach& reach) { return Leaper(steady, reach).go(); }

double warm_up_correction(const Leap& leap, const SteadyState& before, const Ledger& first_span) {
  const Ledger expected = replay(leap.end, before.speeds, first_span.cycles);
  const double unlikeness = std::pow(before.speeds.distance(expected) / kFarthestLanding, 4);
  return first_span.cycles * (before.speeds.ratio(first_span, expected) - 1) / (1 + unlikeness);
}

LeapCheck check(const Leap& leap, const SteadyState& before, const SteadyState& after) {
  if (leap.cycles <= 0) return {};
  const Ledger expected = replay(after.start, before.speeds, after.timed.cycles);
  const double slowing = -std::log(before.speeds.pivotal_ratio(after.timed, expected));
  const double distance = before.speeds.distance(expected);
  // A change that the census explains came as the distance grew. Any other is taken to have come about evenly.
  const double unexplained = 1 / (1 + std::pow(distance / kUnseenDistance, 6));
  const double explained = leap.far_departure / leap.cycles / beyond_noise(std::max(distance, kFarthestLanding));
  const double share = std::min(kMostShareOfAChange, std::lerp(explained, 0.5, unexplained));
  return {leap.cycles * std::expm1(slowing * share), std::abs(slowing) * unexplained};
}

}  // namespace gcnsim::sim
