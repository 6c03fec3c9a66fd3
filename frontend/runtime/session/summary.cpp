#include "frontend/runtime/session/summary.h"

#include <algorithm>
#include <tuple>

namespace gcnsim::frontend {

namespace {

void add_statistics(sim::Statistics& sum, const sim::Statistics& launch) {
  sum.cycles += launch.cycles;
  sum.instructions += launch.instructions;
  sum.wave_cycles += launch.wave_cycles;
  std::ranges::transform(sum.stalls, launch.stalls, sum.stalls.begin(), std::plus());
  for (const sim::Counter& counter : sim::counters()) sum.counters.*counter.field += launch.counters.*counter.field;
}

}  // namespace

bool KernelVariant::operator<(const KernelVariant& other) const {
  const auto order = [](const KernelVariant& variant) {
    const auto& [vgprs, sgprs, scratch_bytes, demand] = variant.shape;
    return std::tie(variant.name, demand.group_items, vgprs, sgprs, scratch_bytes, demand.lds_bytes, demand.vgprs,
                    demand.sgprs);
  };
  return order(*this) < order(other);
}

void Summary::add(const Report& report) {
  const auto& [event, shape, statistics, seconds] = report.figures;
  if (event == Report::Event::kSaved) {
    ++saved_;
  } else if (event == Report::Event::kSkipped) {
    ++skipped_[{report.text, report.kernel}];
  } else {
    const KernelVariant variant{report.kernel, shape};
    KernelTally& tally = tallies_.try_emplace(variant, KernelTally{variant}).first->second;
    ++tally.launches;
    if (statistics.is_estimate()) ++tally.estimates;
    if (event == Report::Event::kFaulted && tally.faults++ == 0) tally.first_fault = report.text;
    if (event == Report::Event::kRan && !report.text.empty() && tally.overruns++ == 0)
      tally.first_overrun = report.text;
    tally.seconds += seconds;
    add_statistics(tally.statistics, statistics);
  }
}

std::vector<KernelTally> Summary::kernels() const {
  std::vector<KernelTally> kernels;
  for (const auto& [variant, tally] : tallies_) kernels.push_back(tally);
  std::ranges::stable_sort(kernels, std::greater(), [](const KernelTally& tally) {
    return std::pair(tally.seconds, tally.statistics.instructions);
  });
  return kernels;
}

std::uint64_t Summary::launches() const {
  std::uint64_t sum = 0;
  for (const auto& [variant, tally] : tallies_) sum += tally.launches;
  return sum;
}

double Summary::seconds() const {
  double sum = 0;
  for (const auto& [variant, tally] : tallies_) sum += tally.seconds;
  return sum;
}

}  // namespace gcnsim::frontend
