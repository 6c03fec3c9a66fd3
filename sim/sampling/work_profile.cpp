#include "sim/sampling/work_profile.h"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace gcnsim::sim {
namespace {

using GroupCount = std::pair<const std::uint64_t, double>;

double between(const GroupCount& left, const GroupCount& right, std::uint64_t group) {
  return std::lerp(left.second, right.second,
                   static_cast<double>(group - left.first) / static_cast<double>(right.first - left.first));
}

}  // namespace

double WorkProfile::at(std::uint64_t group) const {
  const auto right = counts_.lower_bound(group);
  return right->first == group ? right->second : between(*std::prev(right), *right, group);
}

double WorkProfile::sum(std::uint64_t end) const {
  double sum = 0;
  for (auto left = counts_.begin(); left != counts_.end() && left->first < end; ++left) {
    const auto right = std::next(left);
    const std::uint64_t last = (right == counts_.end() ? end : std::min(end, right->first)) - 1;
    sum += (left->second + at(last)) / 2 * static_cast<double>(last - left->first + 1);
  }
  return sum;
}

double WorkProfile::error() const {
  // A miss holds the count's own scatter, and half as much again from its two neighbours.
  constexpr double kVariancesInAMiss = 1.5;
  if (counts_.size() < 3) return 0;
  double variance = 0;
  for (auto middle = std::next(counts_.begin()); std::next(middle) != counts_.end(); ++middle) {
    const GroupCount& left = *std::prev(middle);
    const GroupCount& right = *std::next(middle);
    const double uncounted = static_cast<double>(right.first - left.first - 2) / 2;
    const double miss = middle->second - between(left, right, middle->first);
    variance += uncounted * (uncounted + 1) * miss * miss / kVariancesInAMiss;
  }
  return std::sqrt(variance) / total();
}

bool WorkProfile::is_even() const {
  constexpr double kTolerance = 0.1;
  const double mean = total() / static_cast<double>(counts_.rbegin()->first + 1);
  double deviation = 0;
  for (const auto& [group, count] : counts_) deviation += std::abs(count - mean);
  return deviation <= kTolerance * mean * static_cast<double>(counts_.size());
}

}  // namespace gcnsim::sim
