#include "sim/sampling/group_tracer.h"

#include <algorithm>
#include <utility>

#include "isa/analysis/control_flow.h"

namespace gcnsim::sim {
namespace {

bool reaches_a_barrier(const Launch& launch) {
  return std::ranges::any_of(isa::reachable_instructions(*launch.program, *launch.program->at(launch.entry_offset)),
                             [](const isa::Instruction* one) { return one->cost == isa::Cost::kBarrier; });
}

}  // namespace

GroupTracer::GroupTracer(const Job& job, const std::set<std::size_t>& steering_stores, Dependences& dependences,
                         int number)
    : has_barrier_(reaches_a_barrier(job.launch)),
      sliced_(job, steering_stores),
      blocks_(sliced_, Blocks::Accesses::kAll),
      meter_(job.device),
      dependences_(dependences),
      storage_(number) {}

inline void GroupTracer::execute(WaveContext& context, const isa::Instruction& instruction) {
  GroupWalk::Visitor::execute(context, instruction);
  if (!isa::is_memory(instruction.cost) || instruction.cost == isa::Cost::kLdsCrossbar) [[likely]]
    return;
  const std::uint8_t task = task_of(context.index_in_group);
  const std::span<const Line> lines = meter_.measure(instruction.cost, context.wave.machine->access, loads_[task]);
  if (!lines.empty()) {
    trace_->accesses.push_back({task, instruction.cost, static_cast<std::uint8_t>(lines.size())});
    trace_->lines.insert(trace_->lines.end(), lines.begin(), lines.end());
  }
  const std::size_t index = sliced_.index_of(instruction);
  dependences_.note(context, instruction, index, sliced_.slice().steers(index), lines);
}

void GroupTracer::end_turn(std::uint8_t task, const PhaseRecorder::Turn& figures) {
  trace_->turns.push_back({loads_[task], figures, trace_->accesses.size(), task, std::exchange(starting_, 0), false});
  loads_[task] = {};
}

void GroupTracer::take_turns(GroupWalk& walk) {
  const std::span<const GroupWalk::Wave> waves = walk.waves();
  std::array<std::uint64_t, kMostGroupWaves> before{};
  std::ranges::transform(waves, before.begin(), &GroupWalk::Wave::instructions);
  walk.take_turns(*this);
  const WaveMask running = walk.running();
  PhaseRecorder::Turn of_all{.running = running};
  for (int wave = 0; wave < std::ssize(waves); ++wave) {
    const std::uint64_t instructions = waves[wave].instructions - before[wave];
    if (has_barrier_) {
      of_all.instructions += instructions;
      of_all.longest = std::max(of_all.longest, instructions);
      of_all.may_end_phase |= waves[wave].may_end_phase;
    } else if (instructions != 0) {
      end_turn(task_of(wave),
               {instructions, instructions, waves[wave].may_end_phase, static_cast<WaveMask>(running & 1U << wave)});
    }
  }
  if (has_barrier_) end_turn(0, of_all);
}

void GroupTracer::run(std::uint64_t group, GroupTrace& trace, const std::function<void(const GroupWalk&)>& pause) try {
  constexpr std::uint64_t kBetweenPauses = 1 << 13;
  const Job& job = sliced_.job();
  GroupWalk walk(blocks_, job.setup);
  for (WaveContext& wave : storage_.start(job.setup, job.setup.group_at(group))) walk.add(wave);
  dependences_.start_group(walk.waves().front().context->wave.scratch_base);
  trace_ = &trace;
  starting_ = walk.running();
  for (std::uint64_t next_pause = kBetweenPauses; walk.running() != 0; take_turns(walk)) {
    if (walk.instructions() < next_pause) continue;
    next_pause = walk.instructions() + kBetweenPauses;
    job.machine.float_mode.use({});
    pause(walk);
  }
  job.machine.float_mode.use({});
  trace.turns.back().ends_group = true;
} catch (...) {
  sliced_.job().machine.float_mode.use({});
  loads_ = {};
  throw;
}

}  // namespace gcnsim::sim
