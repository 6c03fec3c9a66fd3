// After Kayiran, Jog, Kandemir and Das, "Neither More Nor Less: Optimizing Thread-level Parallelism for GPGPUs", PACT
// 2013. A CU takes fewer groups while all its waves wait for memory, and more while it has work or is empty.

#include <algorithm>
#include <optional>

#include "sim/policies/dispatch.h"

namespace {

using namespace gcnsim::sim;

const auto kPeriod = declare_parameter<int>({"dyncta.period", 2048, "cycles", 128, 1'000'000, "Between two decisions"});
const auto kIdle =
    declare_parameter<int>({"dyncta.idle", 16, "cycles", 0, 1'000'000, "Empty for longer, a CU takes more"});
const auto kLow =
    declare_parameter<int>({"dyncta.low", 128, "cycles", 0, 1'000'000, "Stalled for less, it takes more"});
const auto kHigh =
    declare_parameter<int>({"dyncta.high", 384, "cycles", 0, 1'000'000, "Stalled for more, it takes fewer"});
const auto kStart = declare_parameter<int>({"dyncta.start", 4, "groups", 1, 512, "That a CU takes at first"});
const DeclaredCounter kRaised = declare_counter({"dyncta_raises", "decisions", "To take one group more"});
const DeclaredCounter kLowered = declare_counter({"dyncta_cuts", "decisions", "To take one group fewer"});

class Dyncta final : public ThrottlePolicy {
 public:
  explicit Dyncta(const Device& device)
      : period_(kPeriod.of(device)),
        idle_limit_(kIdle.of(device)),
        low_(kLow.of(device)),
        high_(kHigh.of(device)),
        groups_(kStart.of(device)) {}

  int limit(const CuActivity& activity) override {
    // The cycle that is shown stands for all since the last call.
    const Cycle cycles = activity.now - last_call_.value_or(activity.now);
    last_call_ = activity.now;
    elapsed_ += cycles;
    if (activity.waves == 0) idle_ += cycles;
    if (activity.waves != 0 && activity.waves_waiting == activity.waves) stalled_ += cycles;
    if (elapsed_ >= period_) decide(activity.groups);
    return groups_;
  }

 private:
  void decide(int resident) {
    if (idle_ >= idle_limit_ || stalled_ < low_) {
      if (groups_ <= resident) add_to(kRaised);
      groups_ = std::max(groups_, std::min(groups_, resident) + 1);
    } else if (stalled_ >= high_ && groups_ > 1) {
      add_to(kLowered);
      --groups_;
    }
    elapsed_ = idle_ = stalled_ = 0;
  }

  Cycle period_;
  Cycle idle_limit_;
  Cycle low_;
  Cycle high_;
  int groups_;
  std::optional<Cycle> last_call_;
  Cycle elapsed_ = 0;
  Cycle idle_ = 0;
  Cycle stalled_ = 0;
};

const bool kRegistered = register_policy<Dyncta>("dyncta", "Fewer groups while every wave waits for memory");

}  // namespace
