#include "sim/sampling/probe.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "isa/table/opcode.h"
#include "sim/modes/functional_run.h"
#include "sim/sampling/spread.h"

namespace gcnsim::sim {
namespace {

constexpr std::size_t kFewestProbes = 4;
constexpr std::size_t kUsualProbes = 64;
constexpr double kWantedError = 0.005;
// Instructions. Past the first, long groups that agree need not be kUsualProbes; past the second, nothing goes on.
constexpr double kProbeEffort = 2e6;
constexpr double kMostProbeEffort = 50e6;
constexpr double kMostProbeShare = 0.25;

void sign(std::uint64_t& signature, std::uint64_t value) {
  constexpr std::uint64_t kOddMultiplier = 0x9e3779b97f4a7c15;
  signature = std::rotl((signature ^ value) * kOddMultiplier, 31);
}

std::uint64_t launch_signature(const Job& job) {
  const Launch& launch = job.launch;
  std::uint64_t signature = job.machine.memory.physical(launch.code_base) + launch.entry_offset;
  for (const Dim3& size : {launch.global, launch.local}) {
    for (const std::uint32_t extent : size) sign(signature, extent);
  }
  for (const int resource : {launch.vgprs, launch.sgprs, launch.lds_bytes}) sign(signature, resource);
  return signature;
}

void note(Probe& probe, isa::Cost cost, const isa::MemoryAccess& access) {
  using enum isa::Cost;
  if (cost == kBranch) ++probe.mix.branch;
  if (isa::is_data_share(cost)) ++probe.mix.lds;
  if (!isa::is_vector_memory(cost)) return;
  ++probe.mix.vector_memory;
  if (cost == kVectorCache || access.memory_lanes == 0 || access.scratch) return;
  probe.mix.buffer_bytes += std::popcount(access.memory_lanes) * access.bytes * access.pieces;
  sign(probe.signature, access.address[std::countr_zero(access.memory_lanes)]);
  if (!access.consecutive) sign(probe.signature, access.address[std::bit_width(access.memory_lanes) - 1]);
}

// Runs one group to its end or past `limit`, and returns its instructions.
double count_group(const Job& job, std::uint64_t group, double limit, const FunctionalRun::Watcher& watcher = {}) {
  const WaveSetup alone = job.setup.only({group});
  FunctionalRun run(job.part(alone, job.device), 0, watcher);
  while (!run.done() && static_cast<double>(run.statistics().instructions) < limit) {
    run.resume();
    job.report(0, 1);
  }
  return static_cast<double>(run.statistics().instructions);
}

}  // namespace

bool InstructionMix::resembles(const InstructionMix& other, double tolerance) const {
  constexpr double kNegligible = 0.002;
  const auto agree = [&](double InstructionMix::* kind) {
    const double mine = this->*kind / all;
    const double theirs = other.*kind / other.all;
    return std::abs(mine - theirs) <= tolerance * std::max(mine, theirs) + kNegligible;
  };
  return agree(&InstructionMix::branch) && agree(&InstructionMix::vector_memory) && agree(&InstructionMix::lds);
}

Probe probe(const Job& job) {
  const isa::AddressSpace::Trial trial(job.machine.memory);
  Probe result{.signature = launch_signature(job)};
  const auto count = [&](std::uint64_t group) {
    const double instructions = count_group(job, group, std::numeric_limits<double>::infinity(),
                                            [&](isa::Cost cost) { note(result, cost, job.machine.access); });
    result.work.add(group, instructions);
    result.mix.all += instructions;
    sign(result.signature, static_cast<std::uint64_t>(instructions));
  };
  const auto knows_enough = [&] {
    const double effort = result.mix.all;
    if (effort >= std::min(kMostProbeEffort, kMostProbeShare * result.work.total())) return true;
    return (result.work.size() >= kUsualProbes || effort >= kProbeEffort) && result.work.error() <= kWantedError;
  };

  Spread groups(job.launch.groups());
  for (const std::uint64_t end : {std::uint64_t{0}, job.setup.group_count() - 1}) {
    if (groups.take(end)) count(end);
  }
  // Judging takes a pass over all the counts, so it is done at growing intervals.
  for (std::size_t wanted = kFewestProbes;; wanted += wanted / 4) {
    while (result.work.size() < wanted) {
      const std::optional<std::uint64_t> group = groups.next();
      if (!group) return result;
      count(*group);
    }
    if (knows_enough()) return result;
  }
}

bool probably_exceeds(const Job& job, double instructions) {
  constexpr std::uint64_t kMostProbes = 32;
  constexpr std::uint64_t kGroupsForEachProbe = 16;
  const isa::AddressSpace::Trial trial(job.machine.memory);
  const std::uint64_t all = job.setup.group_count();
  const std::uint64_t probes = std::clamp<std::uint64_t>(all / kGroupsForEachProbe, 1, kMostProbes);
  double left = instructions * static_cast<double>(probes) / static_cast<double>(all);
  Spread groups(job.launch.groups());
  for (std::uint64_t done = 0; done < probes && left > 0; ++done) left -= count_group(job, *groups.next(), left);
  return left <= 0;
}

}  // namespace gcnsim::sim
