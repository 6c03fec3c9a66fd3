#include "tools/analysis/finding.h"

#include <algorithm>
#include <array>
#include <utility>

#include "sim/memory/host_link.h"

namespace gcnsim::tools {
namespace {

// A second bottleneck is named only if removing it would leave at most this share of the time.
constexpr double kWorthLifting = 0.75;

bool is_memory(Resource resource) {
  return resource == Resource::kVectorMemory || resource == Resource::kL2 || resource == Resource::kL3 ||
         resource == Resource::kDram;
}

Bottleneck bottleneck_of(Resource resource) {
  switch (resource) {
    case Resource::kVectorAlu:
      return Bottleneck::kAlu;
    case Resource::kMatrixUnit:
      return Bottleneck::kMatrix;
    case Resource::kScalarUnit:
      return Bottleneck::kScalar;
    case Resource::kFetch:
      return Bottleneck::kFetch;
    case Resource::kLds:
      return Bottleneck::kLds;
    case Resource::kDispatcher:
      return Bottleneck::kDispatch;
    default:
      return Bottleneck::kBandwidth;
  }
}

// The time that L2's misses spent on their way, outside queues.
double dram_travel_cycles(const frontend::RunResult& run) {
  const sim::Device& device = run.device;
  const sim::Counters& counters = run.statistics.counters;
  const double ns = share_of(counters.dram_read_bytes, device.line_bytes) * device.dram_latency_ns +
                    static_cast<double>(counters.l3_hits) * device.l3_latency_ns;
  return ns * device.clock_mhz / 1000;
}

double host_travel_cycles(const frontend::RunResult& run) {
  return share_of(run.statistics.counters.host_read_bytes, run.device.line_bytes) *
         sim::HostLink::read_cycles(run.device);
}

// The share of cache lines' latency that was spent in queues. One slice or channel can have a long queue while the mean
// utilisation is low.
double queued_share(const frontend::RunResult& run) {
  const sim::Counters& counters = run.statistics.counters;
  const sim::Device& device = run.device;
  const auto queued =
      static_cast<double>(counters.l2_queue_cycles + counters.dram_queue_cycles + counters.host_queue_cycles);
  const double travelled =
      static_cast<double>((counters.l2_hits + counters.l2_misses + counters.l2_writes) * device.l2_latency) +
      dram_travel_cycles(run) + host_travel_cycles(run);
  return share_of(queued, queued + travelled);
}

// Whether instruction fetch sets the pace. It overlaps other work, so speeding that up would only add fetch stalls.
bool is_paced_by_fetch(const frontend::RunResult& run) {
  constexpr double kLeastWait = 0.25;
  const sim::Statistics& statistics = run.statistics;
  const bool has_idle_simds = std::cmp_less(statistics.counters.waves, run.cus() * run.device.cu_simds);
  return !has_idle_simds && statistics.main_stall() == sim::Stall::kFetch &&
         stall_share(statistics, sim::Stall::kFetch) >= kLeastWait;
}

std::optional<Bottleneck> partner_of(const ResourceUse& busiest, const Utilisation& use) {
  constexpr double kNearlyFull = 0.9;
  constexpr double kAsBusy = 0.97;
  const double least = std::min(kNearlyFull, kAsBusy * busiest.share);
  for (const ResourceUse& unit : use.resources) {
    const Bottleneck bottleneck = bottleneck_of(unit.resource);
    if (unit.share >= least && bottleneck != bottleneck_of(busiest.resource)) return bottleneck;
  }
  return std::nullopt;
}

struct Suspect {
  Bottleneck bottleneck;
  double wave_share;
};

// Divides the waves' time among possible bottlenecks. A problem with the grid gets the share of waves that are missing.
auto suspects(const frontend::RunResult& run, const Utilisation& use) {
  const sim::Statistics& statistics = run.statistics;
  const sim::Counters& counters = statistics.counters;
  const auto share = [&](auto cycles) { return share_of(cycles, statistics.wave_cycles); };
  const auto stall = [&](sim::Stall reason) { return stall_share(statistics, reason); };
  using enum sim::Stall;

  // Even a hit queues, as often as its CU's address unit is busy.
  const double queued = std::max(queued_share(run), use.of(Resource::kVectorMemory).share);
  const double congestion = stall(kMemoryBusy) + stall(kThrottled) + queued * stall(kMemoryWait);
  const double scratch = scratch_share(counters);
  const double scalar_work = share(counters.scalar_busy_cycles + counters.branch_instructions * run.device.salu_cycles);
  return std::to_array<Suspect>({
      {Bottleneck::kAlu, stall(kValuBusy) + share(counters.valu_busy_cycles)},
      {Bottleneck::kScalar, stall(kScalarBusy) + stall(kBranch) + scalar_work},
      {Bottleneck::kLatency, (1 - queued) * stall(kMemoryWait) + stall(kScalarWait)},
      {Bottleneck::kBandwidth, (1 - scratch) * congestion},
      {Bottleneck::kLds, stall(kLdsWait) + stall(kLdsBusy) + share(counters.lds_port_cycles)},
      {Bottleneck::kFetch, stall(kFetch)},
      {Bottleneck::kSpills, stall(kScratchWait) + scratch * congestion},
      {Bottleneck::kBarrier, stall(kBarrier)},
      {Bottleneck::kSleep, stall(kSleep)},
      {Bottleneck::kDispatch, stall(kLaunch)},
      {Bottleneck::kTooFewGroups, 1 - share_of(run.groups, run.room_for_groups())},
      {Bottleneck::kUnevenWork, 1 - sustained_share(run)},
      {Bottleneck::kMatrix, stall(kMatrixBusy)},
  });
}

// The share of the time that would remain without this bottleneck. The waves get shorter by its share, but the units
// that it does not relieve still need as long for their work.
double time_left_without(const Suspect& suspect, const Utilisation& use, double scratch) {
  double left = 1 - suspect.wave_share;
  for (const ResourceUse& unit : use.resources) {
    if (bottleneck_of(unit.resource) == suspect.bottleneck) continue;
    const bool is_relieved = suspect.bottleneck == Bottleneck::kSpills && is_memory(unit.resource);
    left = std::max(left, is_relieved ? unit.share * (1 - scratch) : unit.share);
  }
  return left;
}

}  // namespace

bool leaves_room(const frontend::RunResult& run) {
  return run.groups + (run.cus() == 1 ? 1 : run.occupancy.groups_per_cu) <= run.room_for_groups();
}

double sustained_share(const frontend::RunResult& run) {
  const std::uint64_t waves = std::min(run.groups, run.room_for_groups()) * run.footprint.waves;
  return share_of(run.achieved_waves_per_cu() * run.cus(), waves);
}

double scratch_share(const sim::Counters& counters) {
  return share_of(counters.scratch_lines, counters.l1_hits + counters.l1_misses + counters.l2_writes);
}

bool waits_mostly_for_host(const frontend::RunResult& run) {
  const sim::Counters& counters = run.statistics.counters;
  const auto within_device = static_cast<double>(counters.l2_hits * run.device.l2_latency + counters.l2_queue_cycles +
                                                 counters.dram_queue_cycles);
  return host_travel_cycles(run) + static_cast<double>(counters.host_queue_cycles) >
         dram_travel_cycles(run) + within_device;
}

double agpr_spill_share(const sim::Counters& counters) {
  return share_of(counters.agpr_spill_cycles, counters.valu_busy_cycles);
}

double conflict_share(const sim::Counters& counters) {
  return share_of(counters.lds_conflict_cycles, counters.lds_busy_cycles);
}

double fetch_miss_share(const sim::Counters& counters) {
  return share_of(counters.icache_misses, counters.icache_hits + counters.icache_misses);
}

double cycles_per_vector_instruction(const sim::Counters& counters) {
  return share_of(counters.valu_busy_cycles, counters.valu_instructions);
}

Finding finding_of(Bottleneck bottleneck, const frontend::RunResult& run, const Utilisation& use) {
  const auto all = suspects(run, use);
  const auto suspect = std::ranges::find(all, bottleneck, &Suspect::bottleneck);
  return {.bottleneck = bottleneck, .wave_share = suspect == all.end() ? 0 : suspect->wave_share};
}

Finding find_bottleneck(const frontend::RunResult& run, const Utilisation& use) {
  if (run.seconds() > 2 * run.device.seconds(run.statistics.cycles)) return {Bottleneck::kLaunchOverhead};

  const double scratch = scratch_share(run.statistics.counters);
  if (const ResourceUse& busiest = use.busiest(); busiest.share >= kSaturated) {
    const bool is_scratch = is_memory(busiest.resource) && scratch >= 0.5;
    return {.bottleneck = is_scratch ? Bottleneck::kSpills : bottleneck_of(busiest.resource),
            .saturated = busiest.resource,
            .partner = partner_of(busiest, use)};
  }
  // With most CUs idle, what holds up the few others matters little.
  if (2 * run.groups <= static_cast<std::uint64_t>(run.cus())) return {Bottleneck::kTooFewGroups};

  if (is_paced_by_fetch(run))
    return {.bottleneck = Bottleneck::kFetch, .wave_share = stall_share(run.statistics, sim::Stall::kFetch)};

  auto ranked = suspects(run, use);
  const auto left = [&](const Suspect& suspect) { return time_left_without(suspect, use, scratch); };
  std::ranges::stable_sort(ranked, {},
                           [&](const Suspect& suspect) { return std::pair(left(suspect), -suspect.wave_share); });
  return {.bottleneck = ranked[0].bottleneck,
          .wave_share = ranked[0].wave_share,
          .runner_up = left(ranked[1]) <= kWorthLifting ? std::optional(ranked[1].bottleneck) : std::nullopt};
}

}  // namespace gcnsim::tools
