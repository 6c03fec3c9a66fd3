#include "tools/analysis/diagnosis.h"

#include <algorithm>

namespace gcnsim::tools {
namespace {

Cause bandwidth_cause(const frontend::RunResult& run, const Utilisation& use) {
  const sim::Counters& counters = run.statistics.counters;
  const ResourceUse& busiest = use.busiest();
  if (busiest.resource == Resource::kHostLink || (busiest.share < kSaturated && waits_mostly_for_host(run)))
    return Cause::kHostLink;
  if (counters.l2_passes > 2 * (counters.l2_hits + counters.l2_misses + counters.l2_writes)) return Cause::kAtomics;
  const Resource unit = std::ranges::max({Resource::kDram, Resource::kL3, Resource::kL2, Resource::kVectorMemory}, {},
                                         [&](Resource resource) { return use.of(resource).share; });
  // Bursts alone can leave a unit half idle. Below this share, the load must fall on only a few of its channels.
  constexpr double kEvenlyLoaded = 0.4;
  if (use.of(unit).share < kEvenlyLoaded) return Cause::kFewChannels;
  if (unit == Resource::kDram) return Cause::kDram;
  if (unit == Resource::kL3) return Cause::kL3;
  return unit == Resource::kL2 ? Cause::kL2 : Cause::kAddressUnits;
}

Cause cause_of(Bottleneck bottleneck, const frontend::RunResult& run, const Utilisation& use) {
  constexpr double kSlowInstruction = 1.5;  // times one at full rate
  constexpr double kConflictsThatMatter = 0.5;
  constexpr double kAgprSpillsThatMatter = 0.2;
  constexpr double kMissesThatMatter = 0.01;
  const sim::Counters& counters = run.statistics.counters;
  switch (bottleneck) {
    case Bottleneck::kMatrix:
      return Cause::kMatrix;
    case Bottleneck::kAlu:
      if (agpr_spill_share(counters) >= kAgprSpillsThatMatter) return Cause::kAgprSpills;
      return cycles_per_vector_instruction(counters) > kSlowInstruction * run.device.valu_full_rate
                 ? Cause::kSlowArithmetic
                 : Cause::kArithmetic;
    case Bottleneck::kScalar:
      return Cause::kScalarWork;
    case Bottleneck::kLatency:
      return waits_mostly_for_host(run) ? Cause::kHostLatency : Cause::kLatency;
    case Bottleneck::kBandwidth:
      return bandwidth_cause(run, use);
    case Bottleneck::kLds:
      return conflict_share(counters) >= kConflictsThatMatter ? Cause::kBankConflicts : Cause::kLds;
    case Bottleneck::kFetch:
      return fetch_miss_share(counters) < kMissesThatMatter ? Cause::kFetchRate : Cause::kCodeSize;
    case Bottleneck::kSpills:
      return run.build.kernel.spilled_vgprs != 0 || register_cap(run) ? Cause::kSpills : Cause::kPrivateArrays;
    case Bottleneck::kBarrier:
      return Cause::kBarriers;
    case Bottleneck::kSleep:
      return Cause::kSleep;
    case Bottleneck::kTooFewGroups:
      return Cause::kTooFewGroups;
    case Bottleneck::kUnevenWork:
      return Cause::kUnevenWork;
    case Bottleneck::kDispatch:
      return Cause::kDispatch;
    case Bottleneck::kLaunchOverhead:
      break;
  }
  return Cause::kLaunchOverhead;
}

// The largest gain among the wanted idealisations that were measured.
template <typename Wanted>
std::optional<Gain> largest_gain(const std::vector<WhatIf>& what_ifs, const Wanted& is_wanted) {
  const auto found = std::ranges::find_if(what_ifs, [&](const WhatIf& outcome) {
    return outcome.applies && outcome.failure.empty() && is_wanted(*outcome.ideal);
  });
  if (found == what_ifs.end()) return std::nullopt;
  return Gain{found->ideal, found->speed_up};
}

// The gain from removing a bottleneck. That of more waves is no evidence for one, as they hide any kind of wait.
std::optional<Gain> gain_without(Bottleneck bottleneck, const std::vector<WhatIf>& what_ifs) {
  return largest_gain(what_ifs,
                      [&](const Idealisation& ideal) { return !ideal.adds_waves && ideal.relieves == bottleneck; });
}

// Whether another gain is clearly larger. Idealisations differ in strength, so a small lead proves nothing.
bool overrules(const Gain& largest, const Gain& own) {
  constexpr double kClearlyLarger = 4.0 / 3;
  return largest.is_notable() && (!own.is_notable() || largest.speed_up >= kClearlyLarger * own.speed_up);
}

// Whether more waves are likely to help. They may even near a unit's peak, so only a measurement can rule them out.
bool may_gain_from_waves(const Finding& finding) {
  using enum Bottleneck;
  const Bottleneck bottleneck = finding.bottleneck;
  return !finding.saturated && (bottleneck == kAlu || bottleneck == kScalar || bottleneck == kLatency ||
                                bottleneck == kLds || bottleneck == kMatrix);
}

std::optional<MoreWaves> more_waves(const frontend::RunResult& run, const Diagnosis& diagnosis,
                                    const std::vector<WhatIf>& what_ifs) {
  if (std::ranges::count(diagnosis.remedies, Cause::kTooFewGroups, &Remedy::cause) != 0) return std::nullopt;
  if (run.groups <= run.room_for_groups() && !leaves_room(run)) return std::nullopt;  // the grid has no more to give
  const std::optional<Gain> gain =
      leaves_room(run) ? gain_without(Bottleneck::kTooFewGroups, what_ifs)
                       : largest_gain(what_ifs, [](const Idealisation& ideal) { return ideal.adds_waves; });
  if (!gain && !may_gain_from_waves(diagnosis.finding)) return std::nullopt;
  return MoreWaves{gain};
}

}  // namespace

Diagnosis diagnose(const frontend::RunResult& run, const std::vector<WhatIf>& what_ifs) {
  if (run.alone) return diagnose(*run.alone, what_ifs);  // the rules take every stall to be the launch's own doing
  const Utilisation use = utilisation(run);
  Finding finding = find_bottleneck(run, use);
  std::vector<Remedy> remedies;
  const auto advise = [&](Bottleneck bottleneck, const std::optional<Gain>& gain) {
    const Cause cause = cause_of(bottleneck, run, use);
    if (gain && !gain->is_notable()) return;
    if (!gain || cause != Cause::kAgprSpills) return remedies.push_back({cause, gain});
    // The spills are only a part of the vector ALU's work, and have a gain of their own.
    remedies.push_back({Cause::kArithmetic, gain});
    const auto own = largest_gain(what_ifs, [](const Idealisation& ideal) { return ideal.key == kFreeAgprSpills; });
    if (own && own->is_notable()) remedies.push_back({cause, own});
  };
  const Bottleneck suspected = finding.bottleneck;
  const std::optional<Gain> own = gain_without(suspected, what_ifs);
  const std::optional<Gain> largest =
      largest_gain(what_ifs, [](const Idealisation& ideal) { return !ideal.adds_waves; });
  if (largest) finding.runner_up.reset();
  if (largest && largest->ideal->relieves != suspected && largest->ideal->relieves != finding.partner) {
    advise(largest->ideal->relieves, largest);
    if (own && !finding.partner && overrules(*largest, *own)) finding = finding_of(largest->ideal->relieves, run, use);
  }
  // Each idealisation removes one limit, so two bottlenecks that bind together have no measured gain.
  if (finding.bottleneck == suspected) advise(suspected, finding.partner ? std::nullopt : own);
  if (finding.partner) advise(*finding.partner, std::nullopt);
  Diagnosis diagnosis{.finding = finding,
                      .cause = cause_of(finding.bottleneck, run, use),
                      .remedies = std::move(remedies),
                      .cap = register_cap(run),
                      .is_measured = !what_ifs.empty()};
  diagnosis.more_waves = more_waves(run, diagnosis, what_ifs);
  return diagnosis;
}

}  // namespace gcnsim::tools
