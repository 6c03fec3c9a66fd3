#include "sim/check/data_dependence.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "isa/analysis/control_flow.h"
#include "isa/memory/transfer/lane_blocks.h"
#include "sim/check/wave_pair.h"
#include "sim/modes/functional_run.h"
#include "sim/sampling/quasi_random_order.h"

namespace gcnsim::sim {
namespace {

// The limit on instructions recorded for one group. No more groups are added once their total reaches it.
constexpr std::uint64_t kFollowedInstructions = 1'000'000;
// Only a wave's first few executions of an instruction have their addresses compared.
constexpr std::uint8_t kComparedExecutions = 16;
// Two scatters count as alike if their numbers of distinct addresses differ by at most this fraction.
constexpr double kLikeScatter = 0.05;

// The loop iterations and memory accesses of one wave.
struct WavePath {
  struct Pass {
    const isa::Instruction* loop_head;
    isa::LaneMask lanes;

    bool operator==(const Pass&) const = default;
  };
  // Identifies an access by the iterations and calls before it, so that skipping another access does not shift it.
  using Moment = std::tuple<std::size_t, std::uint64_t, const isa::Instruction*>;
  struct Access {
    isa::LaneMask lanes;
    isa::VectorRegister addresses;  // with their high dwords folded in
  };

  std::vector<Pass> passes;
  std::map<Moment, Access> accesses;
  bool has_ended = false;
};

struct GroupPath {
  std::uint64_t number;
  std::vector<WavePath> waves;
};

bool has_address(const isa::Instruction& instruction) {
  return isa::is_memory(instruction.cost) && instruction.cost != isa::Cost::kClock &&
         instruction.cost != isa::Cost::kLdsCrossbar;
}

// Computes the addresses from the registers, because executing the access may fault.
WavePath::Access access_of(const isa::Wave& wave, const isa::Instruction& instruction) {
  WavePath::Access access{wave.exec(), {}};
  for (const int source : {isa::kAddress, isa::kBase, isa::kScalarOffset}) {
    for_each_register(instruction.src[source], [&](const isa::Operand& one, int dword) {
      const std::uint32_t weight = dword == 0 ? 1 : 0x9e3779b1U << 12;
      const bool is_vector = one.kind == isa::OperandKind::kVector;
      for (int lane = 0; lane < isa::kLanes; ++lane)
        access.addresses[lane] += weight * (is_vector ? wave.vgpr[one.code][lane] : wave.sgpr[one.code]);
    });
  }
  return access;
}

// Counts the distinct addresses of the accesses that moved, with the original data and with the changed data.
struct Scatter {
  const isa::Instruction* first = nullptr;
  double before = 0;
  double after = 0;
};

// Records the paths of some groups, then runs the same groups again and compares their paths with the record.
class PathComparer final : public FunctionalRun::Inspector {
 public:
  explicit PathComparer(const Job& job)
      : job_(job), code_(job.launch.program->instructions()), is_loop_head_(code_.size()), is_unseen_(code_.size()) {
    const isa::ControlFlow flow =
        isa::trace_control_flow(*job.launch.program, *job.launch.program->at(job.launch.entry_offset));
    for (const isa::Instruction* head : isa::loop_heads(flow)) is_loop_head_[head - code_.data()] = true;
    for (const isa::ControlFlow::Node& node : flow.nodes)
      is_unseen_[node.instruction - code_.data()] = has_address(*node.instruction);
  }

  // Records the first and last groups, then groups from all over the grid until every access in the code is seen.
  void record() {
    QuasiRandomOrder order(job_.launch.groups());
    std::uint64_t instructions = 0;
    const auto add = [&](std::uint64_t number) {
      GroupPath& group = groups_.emplace_back(GroupPath{number, std::vector<WavePath>(job_.setup.footprint().waves)});
      instructions += run(group) + 1;
    };
    for (const std::uint64_t end : {std::uint64_t{0}, job_.setup.group_count() - 1})
      if (order.take(end)) add(end);
    while (instructions < kFollowedInstructions && std::count(is_unseen_.begin(), is_unseen_.end(), true) != 0) {
      const std::optional<std::uint64_t> number = order.next();
      if (!number) break;
      add(*number);
    }
    is_recording_ = false;
  }

  std::optional<DataDependence> follow() try {
    scatter_ = {};
    for (GroupPath& group : groups_) run(group);
    if (std::abs(scatter_.after - scatter_.before) > kLikeScatter * scatter_.before)
      throw PathsDiverged{DataDependence::Kind::kAddress, scatter_.first};
    return std::nullopt;
  } catch (const PathsDiverged& parted) {
    return DataDependence{parted.kind, job_.setup.source_line(*parted.instruction)};
  }

  void start_wave(WaveContext& context) override {
    walkers_[context.index_in_group] = {.executions = std::vector<std::uint8_t>(code_.size())};
  }
  void open_barrier(const WaveContext& /*member*/) override {}

  void step(WaveContext& context) override {
    isa::Wave& wave = context.wave;
    const isa::Instruction& instruction = *wave.next;
    const std::size_t index = &instruction - code_.data();
    WavePath& path = group_->waves[context.index_in_group];
    Walker& walker = walkers_[context.index_in_group];
    if (wave.exec() != 0 && is_loop_head_[index]) pass(path, walker, {&instruction, wave.exec()});
    if (wave.exec() != 0 && has_address(instruction) && instruction.vgprs_needed <= std::ssize(wave.vgpr) &&
        walker.executions[index] < kComparedExecutions) {
      ++walker.executions[index];
      is_unseen_[index] = false;
      access(path, {walker.passes, walker.calls, &instruction}, access_of(wave, instruction));
    }
    if (instruction.cost == isa::Cost::kBranch && instruction.opcode->has(isa::Trait::kSavesPc))
      walker.calls = walker.calls * 0x9e3779b97f4a7c15 + index + 1;
    if (instruction.cost == isa::Cost::kEnd) end(path, walker);
    isa::step(wave);
  }

 private:
  struct Walker {
    std::size_t passes = 0;
    std::uint64_t calls = 0;               // a hash of the calls so far
    std::vector<std::uint8_t> executions;  // by instruction
  };
  struct PathsDiverged {
    DataDependence::Kind kind;
    const isa::Instruction* instruction;
  };
  struct PastTheRecord {};

  // Undoes the group's stores afterwards, so that how far one group ran cannot affect the next.
  std::uint64_t run(GroupPath& group) {
    const isa::AddressSpace::Trial trial(job_.machine.memory);
    group_ = &group;
    walkers_.resize(group.waves.size());
    const WaveSetup alone = job_.setup.only({group.number});
    FunctionalRun run(job_.part(alone, job_.device), 0, *this);
    try {
      while (!run.done() && run.statistics().instructions < kFollowedInstructions) run.resume();
    } catch (const Fault&) {          // NOLINT(bugprone-empty-catch): the launch itself will report it
    } catch (const PastTheRecord&) {  // NOLINT(bugprone-empty-catch): there is no more to compare
    }
    return run.statistics().instructions;
  }

  void pass(WavePath& path, Walker& walker, WavePath::Pass pass) const {
    const std::size_t number = walker.passes++;
    if (is_recording_) return path.passes.push_back(pass);
    if (number == path.passes.size() && !path.has_ended) throw PastTheRecord{};
    if (number == path.passes.size() || path.passes[number] != pass)
      throw PathsDiverged{DataDependence::Kind::kLoop, pass.loop_head};
  }

  void end(WavePath& path, const Walker& walker) const {
    if (is_recording_) path.has_ended = true;
    if (walker.passes < path.passes.size())
      throw PathsDiverged{DataDependence::Kind::kLoop, path.passes[walker.passes].loop_head};
  }

  void access(WavePath& path, const WavePath::Moment& moment, const WavePath::Access& access) {
    if (is_recording_) {
      // An unwinding recursion repeats the same key, so such an access is not compared.
      if (const auto [known, is_new] = path.accesses.try_emplace(moment, access); !is_new) known->second.lanes = 0;
    } else if (const auto recorded = path.accesses.find(moment); recorded != path.accesses.end()) {
      compare(std::get<2>(moment), recorded->second, access);
    }
  }

  // An access that moved depends on the data, with one exception. A kernel that hashes its data with its own ids
  // scatters as widely over the same cache lines whatever the data, so the data does not change its time.
  void compare(const isa::Instruction* instruction, const WavePath::Access& recorded, const WavePath::Access& now) {
    const isa::LaneMask lanes = recorded.lanes & now.lanes;
    bool has_moved = false;
    isa::for_each_lane(lanes, [&](int lane) { has_moved |= now.addresses[lane] != recorded.addresses[lane]; });
    if (!has_moved) return;
    std::set<std::uint32_t> before;
    std::set<std::uint32_t> after;
    isa::for_each_lane(lanes, [&](int lane) {
      before.insert(recorded.addresses[lane]);
      after.insert(now.addresses[lane]);
    });
    const auto is_recorded = [&](std::uint32_t address) {
      return recorded_lines().contains(address / job_.device.line_bytes);
    };
    if (!std::ranges::all_of(after, is_recorded)) throw PathsDiverged{DataDependence::Kind::kAddress, instruction};
    if (scatter_.first == nullptr) scatter_.first = instruction;
    scatter_.before += static_cast<double>(before.size());
    scatter_.after += static_cast<double>(after.size());
  }

  const std::set<std::uint32_t>& recorded_lines() {
    if (!lines_.empty()) return lines_;
    for (const GroupPath& group : groups_)
      for (const WavePath& wave : group.waves)
        for (const auto& [moment, access] : wave.accesses)
          for (int lane = 0; lane < isa::kLanes; ++lane)
            if ((access.lanes >> lane & 1) != 0) lines_.insert(access.addresses[lane] / job_.device.line_bytes);
    return lines_;
  }

  const Job& job_;
  std::span<const isa::Instruction> code_;
  std::vector<bool> is_loop_head_;  // by instruction
  std::vector<bool> is_unseen_;     // by instruction: an access that no wave has made yet
  std::vector<GroupPath> groups_;
  Scatter scatter_;
  std::set<std::uint32_t> lines_;  // the recorded cache lines, listed when first needed
  bool is_recording_ = true;
  GroupPath* group_ = nullptr;
  std::vector<Walker> walkers_;  // by wave of `group_`
};

}  // namespace

std::optional<DataDependence> find_data_dependence(const Job& job, const std::function<bool()>& change_data) {
  const std::vector<std::byte> first_gds(job.machine.gds.begin(), job.machine.gds.end());
  std::vector<std::byte> gds = first_gds;
  job.machine.gds = gds;
  PathComparer comparer(job);
  comparer.record();
  while (change_data()) {
    std::ranges::copy(first_gds, gds.begin());
    if (std::optional<DataDependence> dependence = comparer.follow()) return dependence;
  }
  return std::nullopt;
}

}  // namespace gcnsim::sim
