#include "sim/sampling/counter_totals.h"

#include <cmath>

namespace gcnsim::sim {
namespace {

using Stalls = std::array<Cycle, kStallReasons>;

// Scale factors: one for the counts, and one for the cycles of each stall reason.
struct Factors {
  explicit Factors(double all) : counts(all) { stalls.fill(all); }

  double counts;
  std::array<double, kStallReasons> stalls{};
};

template <typename T>
void add_times(T& sum, T value, double factor) {
  sum = static_cast<T>(std::max(0LL, static_cast<long long>(sum) + std::llround(static_cast<double>(value) * factor)));
}

void add_times(Stalls& sums, const Stalls& stalls, const Factors& factors) {
  for (std::size_t reason = 0; reason < kStallReasons; ++reason)
    add_times(sums[reason], stalls[reason], factors.stalls[reason]);
}

void add_times(CounterTotals& sum, const CounterTotals& part, const Factors& factors) {
  add_times(sum.statistics.instructions, part.statistics.instructions, factors.counts);
  add_times(sum.statistics.stalls, part.statistics.stalls, factors);
  for (const Counter& counter : counters())
    add_times(counter.in(sum.statistics.counters), counter.in(part.statistics.counters), factors.counts);
  sum.tallies.resize(part.tallies.size());
  for (std::size_t index = 0; index < part.tallies.size(); ++index) {
    Tally& tally = sum.tallies[index];
    const Tally& added = part.tallies[index];
    for (const auto count : kTalliedCounts) add_times(tally.*count, added.*count, factors.counts);
    add_times(tally.stalls, added.stalls, factors);
    add_times(tally.awaited, added.awaited, factors);
    tally.went_to_scratch |= added.went_to_scratch;
  }
}

// Whether the stall's length depends only on the code, and not on what else the device does.
bool follows_from_the_code(std::size_t reason) {
  using enum Stall;
  const auto stall = static_cast<Stall>(reason);
  return stall == kIssue || stall == kBranch || stall == kSleep || stall == kLaunch;
}

}  // namespace

CounterTotals CounterTotals::since(const CounterTotals& earlier) const {
  CounterTotals difference = *this;
  add_times(difference, earlier, Factors(-1));
  return difference;
}

void CounterTotals::add(const CounterTotals& other) { add_times(*this, other, Factors(1)); }

void CounterTotals::add_like(const CounterTotals& timed, double instructions, double wave_cycles) {
  Factors factors(instructions / std::max(1.0, static_cast<double>(timed.statistics.instructions)));
  double waiting = 0;
  for (std::size_t reason = 0; reason < kStallReasons; ++reason) {
    const auto cycles = static_cast<double>(timed.statistics.stalls[reason]);
    if (follows_from_the_code(reason)) {
      wave_cycles -= cycles * factors.counts;
    } else {
      waiting += cycles;
    }
  }
  for (std::size_t reason = 0; reason < kStallReasons; ++reason) {
    if (!follows_from_the_code(reason)) factors.stalls[reason] = std::max(0.0, wave_cycles) / std::max(1.0, waiting);
  }
  add_times(*this, timed, factors);
}

}  // namespace gcnsim::sim
