#include "sim/sampling/projection.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace gcnsim::sim {
namespace {

// Earlier rounds have no bearing on the tail, and pass at the device's rate.
constexpr std::uint64_t kRoundsToFollow = 4;
constexpr double kStepsInARound = 200;

class GroupFlow {
 public:
  GroupFlow(const WorkProfile& work, std::uint64_t first, std::uint64_t end, const FirstRound& deal, const Rates& rates)
      : work_(work), next_(first), end_(end), device_rate_(rates.device), cus_(deal.cus) {
    for (std::size_t group = 0; group < deal.groups_per_cu * deal.cus; ++group) admit(cus_[deal.cu_of(group)]);
    // A part alone is never slower than as part of the whole, whatever a noisy measurement says.
    const double cu_rate =
        std::max(rates.cu, rates.device / static_cast<double>(std::min<std::uint64_t>(deal.cus, end - first)));
    const double all_shares = std::accumulate(rates.shares.begin(), rates.shares.end(), 0.0);
    const double group_rate = std::max(rates.group, cu_rate * std::ranges::max(rates.shares) / all_shares);
    for (std::size_t resident = 0; resident <= rates.shares.size(); ++resident) {
      speeds_.push_back(divide(cu_rate, group_rate,
                               {rates.shares.begin(), rates.shares.begin() + static_cast<std::ptrdiff_t>(resident)}));
    }
  }

  std::size_t resident() const {
    return std::accumulate(cus_.begin(), cus_.end(), std::size_t{0},
                           [](std::size_t sum, const auto& cu) { return sum + cu.size(); });
  }

  // Runs until the next group finishes, or for `least` cycles if that is longer. Returns the cycles.
  double step(double least) {
    double unthrottled = 0;
    double soonest = std::numeric_limits<double>::infinity();
    for (const std::vector<double>& cu : cus_) {
      for (std::size_t rank = 0; rank < cu.size(); ++rank) {
        unthrottled += speeds_[cu.size()][rank];
        soonest = std::min(soonest, cu[rank] / speeds_[cu.size()][rank]);
      }
    }
    const double throttle = std::min(1.0, device_rate_ / unthrottled);
    const double cycles = std::max(least, soonest / throttle);
    for (std::vector<double>& cu : cus_) advance(cu, cycles * throttle);
    return cycles;
  }

 private:
  // Divides a CU's rate by the shares. What a group cannot use goes to the younger ones.
  static std::vector<double> divide(double cu_rate, double group_rate, std::vector<double> shares) {
    for (auto share = shares.begin(); share != shares.end(); ++share) {
      *share = std::min(group_rate, cu_rate * *share / std::accumulate(share, shares.end(), 0.0));
      cu_rate -= *share;
    }
    return shares;
  }

  void admit(std::vector<double>& cu) {
    if (next_ < end_) cu.push_back(work_.at(next_++));
  }

  void advance(std::vector<double>& cu, double cycles) {
    constexpr double kNothingLeft = 1e-3;
    for (std::size_t rank = 0; rank < cu.size(); ++rank) cu[rank] -= cycles * speeds_[cu.size()][rank];
    for (std::size_t rank = 0; rank < cu.size();) {
      const double left = cu[rank];
      if (left > kNothingLeft) {
        ++rank;
        continue;
      }
      cu.erase(cu.begin() + static_cast<std::ptrdiff_t>(rank));
      admit(cu);
      if (!cu.empty()) cu.back() += left;  // what the step overshot
    }
  }

  const WorkProfile& work_;
  std::uint64_t next_;
  std::uint64_t end_;
  double device_rate_;
  std::vector<std::vector<double>> cus_;     // the instructions left to each resident group, oldest first
  std::vector<std::vector<double>> speeds_;  // by the number of groups on a CU, then by age
};

}  // namespace

Projection project(const WorkProfile& work, std::uint64_t groups, const FirstRound& deal, const Rates& rates) {
  const std::uint64_t round = deal.groups_per_cu * deal.cus;
  const std::uint64_t passed = groups / round > kRoundsToFollow ? (groups / round - kRoundsToFollow) * round : 0;
  Projection result;
  result.cycles = result.full_cycles = work.sum(passed) / rates.device;

  GroupFlow flow(work, passed, groups, deal, rates);
  const auto full = static_cast<double>(flow.resident());
  const double round_cycles =
      (work.total() - work.sum(passed)) / static_cast<double>(groups - passed) * full / rates.device;
  while (const std::size_t resident = flow.resident()) {
    const double cycles = flow.step(round_cycles / kStepsInARound);
    result.cycles += cycles;
    result.full_cycles += cycles * static_cast<double>(resident) / full;
  }
  return result;
}

}  // namespace gcnsim::sim
