#include "sim/check/course.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "isa/analysis/control_flow.h"
#include "sim/check/wave_pair.h"
#include "sim/modes/functional_run.h"
#include "sim/sampling/spread.h"

namespace gcnsim::sim {
namespace {

// A group is followed this far, and no more groups are added once they come to this many instructions together.
constexpr std::uint64_t kFollowedInstructions = 1'000'000;
// A wave's addresses are compared the first times that it executes an instruction.
constexpr std::uint8_t kComparedExecutions = 16;
// Two scatters are alike if their numbers of distinct addresses differ by no more than this share.
constexpr double kLikeScatter = 0.05;

// The passes through loops and the accesses of one wave.
struct WaveCourse {
  struct Pass {
    const isa::Instruction* loop_head;
    isa::LaneMask lanes;

    bool operator==(const Pass&) const = default;
  };
  // An access is known by the passes and the calls before it, so that skipping another does not shift it.
  using Moment = std::tuple<std::size_t, std::uint64_t, const isa::Instruction*>;
  struct Access {
    isa::LaneMask lanes;
    isa::VectorRegister addresses;  // with their high dwords folded in
  };

  std::vector<Pass> passes;
  std::map<Moment, Access> accesses;
  bool has_ended = false;
};

struct GroupCourse {
  std::uint64_t number;
  std::vector<WaveCourse> waves;
};

bool has_address(const isa::Instruction& instruction) {
  return isa::is_memory(instruction.cost) && instruction.cost != isa::Cost::kClock &&
         instruction.cost != isa::Cost::kLdsCrossbar;
}

// From the registers and not from the access itself, which may fault.
WaveCourse::Access access_of(const isa::Wave& wave, const isa::Instruction& instruction) {
  WaveCourse::Access access{wave.exec(), {}};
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

// The distinct addresses of the accesses that moved, on the recorded data and on the other.
struct Scatter {
  const isa::Instruction* first = nullptr;
  double before = 0;
  double after = 0;
};

// Records the courses of some groups, and then follows the same groups along them.
class CourseFollower final : public FunctionalRun::Inspector {
 public:
  explicit CourseFollower(const Job& job)
      : job_(job), code_(job.launch.program->instructions()), is_loop_head_(code_.size()), is_unseen_(code_.size()) {
    const isa::ControlFlow flow =
        isa::trace_control_flow(*job.launch.program, *job.launch.program->at(job.launch.entry_offset));
    for (const isa::Instruction* head : isa::loop_heads(flow)) is_loop_head_[head - code_.data()] = true;
    for (const isa::ControlFlow::Node& node : flow.nodes)
      is_unseen_[node.instruction - code_.data()] = has_address(*node.instruction);
  }

  // The first and last groups, and then others from all over the grid until every access in the code has been seen.
  void record() {
    Spread spread(job_.launch.groups());
    std::uint64_t instructions = 0;
    const auto add = [&](std::uint64_t number) {
      GroupCourse& group =
          groups_.emplace_back(GroupCourse{number, std::vector<WaveCourse>(job_.setup.footprint().waves)});
      instructions += run(group) + 1;
    };
    for (const std::uint64_t end : {std::uint64_t{0}, job_.setup.group_count() - 1})
      if (spread.take(end)) add(end);
    while (instructions < kFollowedInstructions && std::count(is_unseen_.begin(), is_unseen_.end(), true) != 0) {
      const std::optional<std::uint64_t> number = spread.next();
      if (!number) break;
      add(*number);
    }
    is_recording_ = false;
  }

  std::optional<Parting> follow() try {
    scatter_ = {};
    for (GroupCourse& group : groups_) run(group);
    if (std::abs(scatter_.after - scatter_.before) > kLikeScatter * scatter_.before)
      throw Parted{Parting::Kind::kAddress, scatter_.first};
    return std::nullopt;
  } catch (const Parted& parted) {
    return Parting{parted.kind, job_.setup.source_line(*parted.instruction)};
  }

  void start_wave(WaveContext& context) override {
    walkers_[context.index_in_group] = {.executions = std::vector<std::uint8_t>(code_.size())};
  }
  void open_barrier(const WaveContext& /*member*/) override {}

  void step(WaveContext& context) override {
    isa::Wave& wave = context.wave;
    const isa::Instruction& instruction = *wave.next;
    const std::size_t index = &instruction - code_.data();
    WaveCourse& course = group_->waves[context.index_in_group];
    Walker& walker = walkers_[context.index_in_group];
    if (wave.exec() != 0 && is_loop_head_[index]) pass(course, walker, {&instruction, wave.exec()});
    if (wave.exec() != 0 && has_address(instruction) && instruction.vgprs_needed <= std::ssize(wave.vgpr) &&
        walker.executions[index] < kComparedExecutions) {
      ++walker.executions[index];
      is_unseen_[index] = false;
      access(course, {walker.passes, walker.calls, &instruction}, access_of(wave, instruction));
    }
    if (instruction.cost == isa::Cost::kBranch && instruction.opcode->has(isa::Trait::kSavesPc))
      walker.calls = walker.calls * 0x9e3779b97f4a7c15 + index + 1;
    if (instruction.cost == isa::Cost::kEnd) end(course, walker);
    isa::step(wave);
  }

 private:
  struct Walker {
    std::size_t passes = 0;
    std::uint64_t calls = 0;               // a digest of them
    std::vector<std::uint8_t> executions;  // by instruction
  };
  struct Parted {
    Parting::Kind kind;
    const isa::Instruction* instruction;
  };
  struct PastTheRecord {};

  // Each group starts from the first data, so that how far one was followed cannot steer the next.
  std::uint64_t run(GroupCourse& group) {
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

  void pass(WaveCourse& course, Walker& walker, WaveCourse::Pass pass) const {
    const std::size_t number = walker.passes++;
    if (is_recording_) return course.passes.push_back(pass);
    if (number == course.passes.size() && !course.has_ended) throw PastTheRecord{};
    if (number == course.passes.size() || course.passes[number] != pass)
      throw Parted{Parting::Kind::kLoop, pass.loop_head};
  }

  void end(WaveCourse& course, const Walker& walker) const {
    if (is_recording_) course.has_ended = true;
    if (walker.passes < course.passes.size())
      throw Parted{Parting::Kind::kLoop, course.passes[walker.passes].loop_head};
  }

  void access(WaveCourse& course, const WaveCourse::Moment& moment, const WaveCourse::Access& access) {
    if (is_recording_) {
      // As a recursion unwinds, one moment comes several times, and so tells nothing.
      if (const auto [known, is_new] = course.accesses.try_emplace(moment, access); !is_new) known->second.lanes = 0;
    } else if (const auto recorded = course.accesses.find(moment); recorded != course.accesses.end()) {
      compare(std::get<2>(moment), recorded->second, access);
    }
  }

  // A kernel that hashes its data with its own ids scatters its accesses as widely over the same cache lines whatever
  // the data, which then decides nothing that takes time. Any other move is a parting.
  void compare(const isa::Instruction* instruction, const WaveCourse::Access& recorded, const WaveCourse::Access& now) {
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
    if (!std::ranges::all_of(after, is_recorded)) throw Parted{Parting::Kind::kAddress, instruction};
    if (scatter_.first == nullptr) scatter_.first = instruction;
    scatter_.before += static_cast<double>(before.size());
    scatter_.after += static_cast<double>(after.size());
  }

  const std::set<std::uint32_t>& recorded_lines() {
    if (!lines_.empty()) return lines_;
    for (const GroupCourse& group : groups_)
      for (const WaveCourse& wave : group.waves)
        for (const auto& [moment, access] : wave.accesses)
          for (int lane = 0; lane < isa::kLanes; ++lane)
            if ((access.lanes >> lane & 1) != 0) lines_.insert(access.addresses[lane] / job_.device.line_bytes);
    return lines_;
  }

  const Job& job_;
  std::span<const isa::Instruction> code_;
  std::vector<bool> is_loop_head_;  // by instruction
  std::vector<bool> is_unseen_;     // likewise: an access that no wave has made
  std::vector<GroupCourse> groups_;
  Scatter scatter_;
  std::set<std::uint32_t> lines_;  // listed when first needed
  bool is_recording_ = true;
  GroupCourse* group_ = nullptr;
  std::vector<Walker> walkers_;  // by wave of that group
};

}  // namespace

std::optional<Parting> find_parting(const Job& job, const std::function<bool()>& change_data) {
  const std::vector<std::byte> first_gds(job.machine.gds.begin(), job.machine.gds.end());
  std::vector<std::byte> gds = first_gds;
  job.machine.gds = gds;
  CourseFollower follower(job);
  follower.record();
  while (change_data()) {
    std::ranges::copy(first_gds, gds.begin());
    if (std::optional<Parting> parting = follower.follow()) return parting;
  }
  return std::nullopt;
}

}  // namespace gcnsim::sim
