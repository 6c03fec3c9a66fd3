#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "sim/policies/policy.h"

namespace gcnsim::sim {
namespace {

// After Rogers, O'Connor and Aamodt, MICRO 2012. A wave that misses a line which it fetched before has lost it to other
// waves, so its score jumps, and then falls by one each cycle. A SIMD's budget is one base score for each wave. Waves
// subtract their scores from the budget, oldest first, and those that find none left may not load.
class CacheConscious final : public SchedulingPolicy {
 public:
  explicit CacheConscious(const Device& device)
      : base_score_(device.throttle_base_score), gain_(device.throttle_gain), lines_(device.throttle_lines) {}

  int pick(const Candidates& candidates) override {
    ++instructions_;
    return std::countr_zero(candidates.ready);
  }

  Cycle hold_load(int wave, Cycle now) override {
    Cycle taken = 0;
    for (const Locality& older : std::span(waves_).first(wave)) taken += std::max(base_score_, older.zero_at - now);
    return taken < room() ? 0 : base_score_;
  }

  void loaded(const LoadOutcome& load) override {
    Locality& wave = waves_[load.wave];
    const auto lost = std::ranges::count_if(load.missed, [&](Line line) { return wave.refetches(line); });
    lost_lines_ += lost;
    if (lost != 0) wave.zero_at = load.now + gain_ * room() * lost_lines_ / instructions_;
  }

  void arrived() override { waves_.push_back({.fetched = std::vector<Line>(lines_, kNoLine)}); }
  void departed(int wave) override { waves_.erase(waves_.begin() + wave); }

 private:
  struct Locality {
    // Hashed, or the lines of a strided load would all share a few places.
    bool refetches(Line line) {
      constexpr std::uint32_t kGoldenRatio = 0x9e3779b9;
      const std::uint32_t hash = line * kGoldenRatio;
      return std::exchange(fetched[hash * fetched.size() >> 32], line) == line;
    }

    std::vector<Line> fetched;
    Cycle zero_at = 0;  // when its score will have fallen to nothing
  };

  Cycle room() const { return base_score_ * std::ssize(waves_); }

  Cycle base_score_;
  int gain_;
  int lines_;
  std::int64_t instructions_ = 0;
  std::int64_t lost_lines_ = 0;
  std::vector<Locality> waves_;
};

const bool kCacheConsciousRegistered = register_policy<CacheConscious>(
    "cache-conscious", "Oldest first, and a wave that loses its lines from L1 holds back younger waves' loads");

}  // namespace
}  // namespace gcnsim::sim
