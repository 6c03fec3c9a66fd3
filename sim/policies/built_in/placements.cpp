#include <algorithm>
#include <limits>
#include <utility>

#include "sim/policies/dispatch.h"

namespace gcnsim::sim {
namespace {

class InTurn : public PlacementPolicy {
 public:
  std::size_t choose(std::span<const CuOffer> cus) override { return next_with(cus, std::numeric_limits<int>::max()); }
  bool can_be_projected() const override { return true; }

 protected:
  std::size_t next_with(std::span<const CuOffer> cus, int most_waves) {
    for (;;) {
      const std::size_t index = std::exchange(next_, next_ + 1 == cus.size() ? 0 : next_ + 1);
      if (cus[index].has_room && cus[index].waves <= most_waves) return index;
    }
  }

 private:
  std::size_t next_ = 0;
};

std::size_t least_with_room(std::span<const CuOffer> cus, int CuOffer::* measure) {
  return std::ranges::min_element(cus, {}, [&](const CuOffer& cu) { return std::pair(!cu.has_room, cu.*measure); }) -
         cus.begin();
}

class FillFirst final : public InTurn {
 public:
  std::size_t choose(std::span<const CuOffer> cus) override { return least_with_room(cus, &CuOffer::cu); }
};

class LeastLoaded final : public InTurn {
 public:
  std::size_t choose(std::span<const CuOffer> cus) override {
    return next_with(cus, cus[least_with_room(cus, &CuOffer::waves)].waves);
  }
};

class FixedThrottle final : public ThrottlePolicy {
 public:
  explicit FixedThrottle(const Device& device) : groups_(device.dispatch_throttle_groups) {}
  int limit(const CuActivity& /*activity*/) override { return groups_; }

 private:
  int groups_;
};

const bool kRotationRegistered =
    register_policy<InTurn>("rotation", "The next in turn, with consecutive groups on different shader engines");
const bool kFillFirstRegistered =
    register_policy<FillFirst>("fill-first", "The one with the lowest number, so neighbouring groups share an L1");
const bool kLeastLoadedRegistered =
    register_policy<LeastLoaded>("least-loaded", "The one with the fewest waves; among equals, the next in turn");
const bool kFixedThrottleRegistered = register_policy<FixedThrottle>("fixed", "At most dispatch.throttle_groups");

}  // namespace
}  // namespace gcnsim::sim
