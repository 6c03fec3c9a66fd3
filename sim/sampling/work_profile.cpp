#include "sim/sampling/work_profile.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace gcnsim::sim {

std::uint16_t WorkProfile::kind_of(const Load& load) {
  const Like is_like(load);
  auto found = std::ranges::find_if(recent_kinds_, [&](std::uint16_t kind) { return is_like(kinds_[kind]); });
  if (found == recent_kinds_.end()) {
    found = recent_kinds_.insert(found, static_cast<std::uint16_t>(kinds_.size()));
    kinds_.push_back(load);
  }
  std::rotate(recent_kinds_.begin(), found, found + 1);
  return recent_kinds_.front();
}

bool WorkProfile::is_latest_pattern(std::span<const std::vector<Stretch>> strands) const {
  constexpr float kSameWeight = 0.01F;
  const auto is_same = [](const Stretch& a, const Stretch& b) {
    return a.instructions == b.instructions && a.kind == b.kind && a.waves == b.waves &&
           std::abs(a.weight - b.weight) <= kSameWeight;
  };
  if (strands.size() != latest_.strands) return false;
  for (std::uint32_t index = 0; index < latest_.strands; ++index) {
    if (!std::ranges::equal(strands[index], strand(latest_.first_strand + index), is_same)) return false;
  }
  return true;
}

WorkProfile::Pattern WorkProfile::add_pattern(std::span<const std::vector<Stretch>> strands) {
  if (is_latest_pattern(strands)) return latest_;
  latest_ = {.first_strand = static_cast<std::uint32_t>(strand_starts_.size() - 1),
             .strands = static_cast<std::uint32_t>(strands.size())};
  for (const std::vector<Stretch>& added : strands) {
    stretches_.insert(stretches_.end(), added.begin(), added.end());
    strand_starts_.push_back(stretches_.size());
    for (const Stretch& stretch : added) {
      latest_.instructions += stretch.instructions;
      latest_.addresses += static_cast<float>(stretch.instructions * kinds_[stretch.kind][Resource::kAddresses]);
    }
    longest_wave_ = std::max(longest_wave_, wave_length(added));
  }
  return latest_;
}

void WorkProfile::add_groups(const Pattern& pattern, std::uint64_t groups) {
  if (runs_.empty() || runs_.back().pattern.first_strand != pattern.first_strand)
    runs_.push_back({this->groups(), pattern});
  runs_.back().end += groups;
  instructions_ += static_cast<double>(groups) * static_cast<double>(pattern.instructions);
  addresses_ += static_cast<double>(groups) * pattern.addresses;
  for (std::uint32_t index = 0; index < pattern.strands; ++index)
    waves_ += groups * std::popcount(strand(pattern.first_strand + index).front().waves);
}

double WorkProfile::unevenness() const {
  const double mean = instructions_ / static_cast<double>(groups());
  double squares = 0;
  std::uint64_t start = 0;
  for (const Run& run : runs_) {
    const double deviation = static_cast<double>(run.pattern.instructions) - mean;
    squares += deviation * deviation * static_cast<double>(run.end - std::exchange(start, run.end));
  }
  return std::sqrt(squares / static_cast<double>(groups())) / mean;
}

std::uint64_t WorkProfile::signature() const {
  std::uint64_t signature = 0;
  for (const Run& run : runs_) {
    for (const std::uint64_t value : {run.end, std::uint64_t{run.pattern.first_strand}}) sign(signature, value);
  }
  for (const Stretch& stretch : stretches_) {
    for (const std::uint64_t value : std::bit_cast<std::array<std::uint64_t, 2>>(stretch)) sign(signature, value);
  }
  return signature;
}

double wave_length(std::span<const Stretch> strand) {
  double length = 0;
  for (const Stretch& stretch : strand)
    length += static_cast<double>(stretch.instructions) / std::popcount(stretch.waves);
  return length;
}

void sign(std::uint64_t& signature, std::uint64_t value) {
  constexpr std::uint64_t kOddMultiplier = 0x9e3779b97f4a7c15;
  signature = std::rotl((signature ^ value) * kOddMultiplier + 1, 31);
}

}  // namespace gcnsim::sim
