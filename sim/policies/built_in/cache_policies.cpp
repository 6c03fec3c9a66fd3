#include <algorithm>

#include "sim/policies/cache.h"

namespace gcnsim::sim {
namespace {

class FirstIn final : public ReplacementPolicy {
 public:
  void start(CacheShape shape) override {
    ways_ = shape.ways;
    filled_.resize(static_cast<std::size_t>(shape.sets) * shape.ways);
  }
  void accessed(const CacheAccess& /*access*/, const CacheOutcome& outcome) override {
    if (!outcome.hit) filled_[outcome.set * ways_ + outcome.way] = ++fills_;
  }
  int victim(const CacheAccess& /*access*/, const FullSet& set) override {
    const std::span own = std::span(filled_).subspan(set.number * ways_, ways_);
    return static_cast<int>(std::ranges::min_element(own) - own.begin());
  }

 private:
  std::size_t ways_ = 0;
  std::vector<std::uint64_t> filled_;  // by set and way: the number of its latest fill
  std::uint64_t fills_ = 0;
};

class RandomWay final : public ReplacementPolicy {
 public:
  explicit RandomWay(const Device& device) : state_(device.policy_seed) {}

  // Knuth's 64-bit linear congruential generator, whose upper bits are the good ones.
  int victim(const CacheAccess& /*access*/, const FullSet& set) override {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<int>((state_ >> 32) * set.lines.size() >> 32);
  }

 private:
  std::uint64_t state_;
};

class BypassAll final : public BypassPolicy {
 public:
  bool bypasses(const CacheAccess& /*load*/) override { return true; }
};

class BypassScattered final : public BypassPolicy {
 public:
  explicit BypassScattered(const Device& device) : most_lines_(device.bypass_lines) {}
  bool bypasses(const CacheAccess& load) override { return load.requester && load.requester->lines > most_lines_; }

 private:
  int most_lines_;
};

class NoPrefetch final : public PrefetchPolicy {
 public:
  std::vector<Line> lines_after(const CacheAccess& /*load*/, bool /*hit*/) override { return {}; }
};

class NextLine final : public PrefetchPolicy {
 public:
  std::vector<Line> lines_after(const CacheAccess& load, bool hit) override {
    return hit ? std::vector<Line>() : std::vector<Line>{load.line + 1};
  }
};

const std::array kCachePoliciesRegistered{
    register_policy<FirstIn>("fifo", "The one that came first, however much it is used"),
    register_policy<RandomWay>("random", "Any, drawn from a sequence that policy.seed fixes"),
    register_policy<BypassAll>("all", "All, so that only stores fill the cache"),
    register_policy<BypassScattered>("scattered", "In L1, those that touch more than bypass.lines lines"),
    register_policy<NoPrefetch>("none", "None"),
    register_policy<NextLine>("next-line", "The one after a line that missed"),
};

}  // namespace
}  // namespace gcnsim::sim
