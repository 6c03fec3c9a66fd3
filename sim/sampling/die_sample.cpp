#include "sim/sampling/die_sample.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "sim/sampling/counter_totals.h"
#include "sim/sampling/die_sharing.h"

namespace gcnsim::sim {
namespace {

// The die's groups are listed one by one.
constexpr std::uint64_t kMostGroupsToDeal = 1 << 24;
// The share by which a group's work may differ from that of the first die's group in the same deal, and by which the
// work of all of a die's groups may differ.
constexpr double kMostGroupDifference = 0.08;
constexpr double kMostDieDifference = 0.01;
// How far a die's time may be from the device's, mostly because dies hold each other up as groups are dealt.
// Calibrated against timed runs.
constexpr double kErrorOfOneDie = 0.08;

bool has_equal_dies(const Device& device) {
  return device.dies > 1 && device.cus % device.dies == 0 && device.shader_engines % device.dies == 0;
}

// The use that a group makes of each resource.
Load load_of_group(const WorkProfile& profile, const WorkProfile::Pattern& pattern) {
  Load load;
  for (std::uint32_t index = 0; index < pattern.tasks; ++index) {
    for (const Phase& phase : profile.task(pattern.first_task + index))
      load.add(profile.kinds()[phase.kind], static_cast<double>(phase.instructions));
  }
  return load;
}

// It leaves out the caches behind L1, since the census charges a line that groups share to the first that it meets.
bool is_same_work(const Load& one, const Load& other, double tolerance) {
  using enum Resource;
  constexpr std::array kCompared{kVectorAlu, kScalar, kLdsPort, kLdsBanks, kAddresses, kHostLink, kHotAtomics};
  double greatest = 0;
  for (const Resource resource : kCompared) greatest = std::max(greatest, one[resource]);
  return std::ranges::all_of(
      kCompared, [&](Resource resource) { return std::abs(one[resource] - other[resource]) <= tolerance * greatest; });
}

// The profile of the first die's groups, if those of the other dies are like them.
std::optional<WorkProfile> first_dies_profile(const WorkProfile& whole, std::uint64_t dies) {
  WorkProfile part = whole.without_groups();
  std::vector<Load> totals(dies);
  Load leader;
  std::uint64_t group = 0;
  for (const WorkProfile::Run& run : whole.runs()) {
    const Load load = load_of_group(whole, run.pattern);
    for (; group < run.end; ++group) {
      if (group % dies == 0) {
        leader = load;
        part.add_groups(run.pattern, 1);
      } else if (!is_same_work(leader, load, kMostGroupDifference)) {
        return std::nullopt;
      }
      totals[group % dies].add(load);
    }
  }
  // A die that the last deal leaves out has less to do, and so does not decide the time.
  for (; group % dies != 0; ++group) totals[group % dies].add(leader);
  const auto is_like_first = [&](const Load& total) { return is_same_work(totals.front(), total, kMostDieDifference); };
  return std::ranges::all_of(totals, is_like_first) ? std::optional(std::move(part)) : std::nullopt;
}

// A line that several dies read takes DRAM's time, and a place in L3, only once.
Device one_die_of(const Device& device, const DieSharing& sharing) {
  const double dies = device.dies;
  Device die = device;
  die.dies = 1;
  die.cus /= device.dies;
  die.shader_engines /= device.dies;
  die.l2_slices /= device.dies;
  die.host_link_gb_per_s /= dies;
  die.l3_gb_per_s /= dies;
  die.l3_mib = static_cast<int>(std::ceil(device.l3_mib / (dies * sharing.of_all)));
  die.dram_gb_per_s /= dies * sharing.of_reads;
  die.dram_write_efficiency *= sharing.of_reads;
  die.dram_latency_ns = std::lerp(device.l3_latency_ns, device.dram_latency_ns, sharing.of_reads);
  return die;
}

}  // namespace

std::unique_ptr<DieSample> DieSample::of(const Job& job, const Census& census) {
  const std::uint64_t groups = census.profile.groups();
  if (!has_equal_dies(job.device) || std::cmp_less(groups, job.device.dies) || groups > kMostGroupsToDeal)
    return nullptr;
  std::optional<WorkProfile> profile = first_dies_profile(census.profile, job.device.dies);
  if (!profile) return nullptr;
  // Without L3, each die fetches every line for itself.
  const DieSharing sharing = job.device.l3_mib == 0 ? DieSharing{} : find_die_sharing(job, census);
  Census part{.profile = *std::move(profile),
              .steering_stores = census.steering_stores,
              .changes_buffers = census.changes_buffers,
              .signature = census.signature};
  return std::make_unique<DieSample>(job, std::move(part), one_die_of(job.device, sharing), sharing.of_reads);
}

DieSample::DieSample(const Job& job, Census census, Device die, double fetched_share)
    : census_(std::move(census)), die_(std::move(die)), fetched_share_(fetched_share), l2_(die_, job.machine.memory) {}

std::optional<Estimate> DieSample::estimate(const Job& job, const Census& whole, Cycle start) {
  std::vector<std::uint64_t> groups(census_.profile.groups());
  for (std::size_t deal = 0; deal < groups.size(); ++deal) groups[deal] = deal * job.device.dies;
  const WaveSetup setup = job.setup.only(std::move(groups));
  std::optional<Estimate> estimate = estimate_launch(job.part(setup, die_), census_, l2_, start);
  l2_.drop_host_lines();
  if (!estimate) return std::nullopt;

  Statistics& statistics = estimate->statistics;
  const double times = whole.profile.instructions() / census_.profile.instructions();
  CounterTotals totals;
  totals.add_like({statistics, {}}, whole.profile.instructions(), times * static_cast<double>(statistics.wave_cycles));
  statistics.instructions = std::llround(whole.profile.instructions());
  statistics.stalls = totals.statistics.stalls;
  statistics.wave_cycles = std::reduce(statistics.stalls.begin(), statistics.stalls.end());
  Counters& counters = statistics.counters = totals.statistics.counters;
  counters.groups = whole.profile.groups();
  counters.waves = whole.profile.waves();
  const std::uint64_t lines_read = counters.dram_read_bytes / die_.line_bytes;
  const std::uint64_t lines_shared = std::llround(static_cast<double>(lines_read) * (1 - fetched_share_));
  counters.l3_hits += lines_shared;
  counters.dram_read_bytes -= lines_shared * die_.line_bytes;
  statistics.sampling->is_of_one_die = true;
  statistics.sampling->timed_share /= times;
  statistics.sampling->error = std::hypot(statistics.sampling->error, kErrorOfOneDie);
  return estimate;
}

}  // namespace gcnsim::sim
