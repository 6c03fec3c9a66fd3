#include "sim/sampling/die_sharing.h"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "sim/cu/coalescer.h"
#include "sim/memory/interleaving.h"
#include "sim/residency/occupancy.h"
#include "sim/sampling/group_walk.h"

namespace gcnsim::sim {
namespace {

constexpr std::uint64_t kInstructionsToFindSharing = 4'000'000;
constexpr std::uint32_t kLinesForEachFollowed = 8;

// Which dies use each of a random part of the lines.
class LineUsers {
 public:
  void add(Line line, std::uint64_t die) { dies_[line] |= std::uint64_t{1} << die; }

  // `unshared` counts further lines, each of which one die uses.
  double sharing(double unshared) const {
    double uses = 0;
    for (const auto& [line, dies] : dies_) uses += std::popcount(dies);
    const double others = unshared / kLinesForEachFollowed;
    return dies_.empty() ? 1 : (static_cast<double>(dies_.size()) + others) / (uses + others);
  }

 private:
  std::unordered_map<Line, std::uint64_t> dies_;
};

struct SharingVisitor : GroupWalk::Visitor {
  explicit SharingVisitor(const SlicedJob& job) : sliced(job), coalescer(job.job().device) {}

  void execute(WaveContext& context, const isa::Instruction& instruction) {
    const isa::Cost cost = instruction.cost;
    const bool is_read = cost == isa::Cost::kVectorLoad || cost == isa::Cost::kScalarLoad;
    const bool counts = is_read || cost == isa::Cost::kVectorStore || cost == isa::Cost::kVectorAtomic;
    if (!counts && !sliced.slice().steers(sliced.index_of(instruction))) return;
    Visitor::execute(context, instruction);
    const isa::MemoryAccess& access = context.wave.machine->access;
    if (!counts || access.memory_lanes == 0 || access.scratch) return;
    for (const LineAccess& used : coalescer.coalesce(access, cost).lines) {
      if (scatter(used.line) % kLinesForEachFollowed != 0) continue;
      all.add(used.line, die);
      if (is_read) reads.add(used.line, die);
    }
  }

  const SlicedJob& sliced;
  Coalescer coalescer;
  std::uint64_t die = 0;
  LineUsers reads;
  LineUsers all;
};

}  // namespace

DieSharing find_die_sharing(const Job& job, const Census& census) {
  const isa::AddressSpace::Trial trial(job.machine.memory);
  const SlicedJob sliced(job, census.steering_stores);
  const WaveSetup& setup = sliced.job().setup;
  Blocks blocks(sliced, Blocks::Accesses::kAll);
  SharingVisitor visitor(sliced);
  const std::uint64_t resident =
      std::uint64_t{1} * occupancy(job.device, job.launch.demand()).groups_per_cu * job.device.cus;
  const std::uint64_t groups = std::min(setup.group_count(), resident);
  const std::uint64_t limit = kInstructionsToFindSharing / groups;
  LoneGroup storage;
  for (std::uint64_t group = 0; group < groups; ++group) {
    visitor.die = group % job.device.dies;
    GroupWalk walk(blocks, setup);
    for (WaveContext& wave : storage.start(setup, setup.group_at(group))) walk.add(wave);
    for (bool goes_on = true; goes_on && walk.running() != 0;) goes_on = walk.take_turns(visitor, limit);
  }
  sliced.job().machine.float_mode.use({});
  const double scratch_lines =
      static_cast<double>(groups * setup.footprint().waves * scratch_bytes_per_wave(job.launch)) /
      job.device.line_bytes;
  return {visitor.reads.sharing(scratch_lines), visitor.all.sharing(scratch_lines)};
}

}  // namespace gcnsim::sim
