#include "sim/sampling/blocks.h"

#include <utility>

#include "sim/cu/matrix_unit.h"

namespace gcnsim::sim {
namespace {

// Blocks are kept short so that a walk can stop nearly anywhere in unrolled code.
constexpr std::size_t kLongestBlock = 64;

BasicBlock::Exit exit_at(isa::Cost cost) {
  if (cost == isa::Cost::kBranch) return BasicBlock::Exit::kBranch;
  return cost == isa::Cost::kEnd || cost == isa::Cost::kRefused ? BasicBlock::Exit::kEnd
                                                                : BasicBlock::Exit::kFallsThrough;
}

}  // namespace

Blocks::Blocks(const SlicedJob& sliced, Accesses accesses)
    : sliced_(sliced),
      accesses_(accesses),
      code_(sliced.job().launch.program->instructions()),
      steps_(make_issue_table(sliced.job().device, *sliced.job().launch.program)),
      waves_per_simd_(static_cast<double>(occupancy(sliced.job().device, sliced.job().launch.demand()).waves_per_cu) /
                      sliced.job().device.cu_simds),
      blocks_(code_.size()) {
  std::uint32_t loops = 0;
  for (const isa::Instruction& instruction : code_) {
    loops_above_.push_back(loops);
    if (instruction.jump < 0) ++loops;
  }
  is_in_loop_.resize(code_.size());
  std::ptrdiff_t lowest_target = std::ssize(code_);
  for (std::ptrdiff_t index = std::ssize(code_) - 1; index >= 0; --index) {
    if (code_[index].jump < 0) lowest_target = std::min(lowest_target, index + code_[index].jump);
    is_in_loop_[index] = lowest_target <= index;
  }
}

bool Blocks::is_executed(std::size_t index) const {
  const isa::Cost cost = code_[index].cost;
  const bool steers = sliced_.slice().steers(index);
  if (cost == isa::Cost::kVectorCache || cost == isa::Cost::kScalarCache) return false;
  if (isa::is_memory(cost) && cost != isa::Cost::kLdsCrossbar) return steers || accesses_ == Accesses::kAll;
  return steers && (cost < isa::Cost::kNop || cost == isa::Cost::kRefused);
}

BasicBlock Blocks::make(std::size_t first) const {
  if (!sliced_.foresees(first) && code_[first].cost != isa::Cost::kRefused) throw UnforeseenCode{};
  BasicBlock block;
  std::size_t end = first;
  for (; block.exit == BasicBlock::Exit::kFallsThrough && end - first < kLongestBlock; ++end) {
    const isa::Instruction& instruction = code_[end];
    if (instruction.cost == isa::Cost::kBarrier) {
      block.exit = BasicBlock::Exit::kBarrier;
      break;
    }
    if (instruction.cost == isa::Cost::kPriority) block.priority = instruction.immediate & 3;
    if (is_executed(end)) block.executed.push_back(&instruction);
    block.exit = exit_at(instruction.cost);
  }
  block.after = code_.data() + end;
  block.instructions = static_cast<int>(end - first);
  block.is_in_loop = is_in_loop_[first];
  block.load = load_of(first, end);
  return block;
}

Load Blocks::load_of(std::size_t first, std::size_t end) const {
  const Device& device = sliced_.job().device;
  const isa::WaitCounts no_wait = isa::wait_counts(-1, code_[first].generation);
  Load load;
  double alone = 0;
  // A block's accesses are in flight together, so only the first wait after any of them takes long.
  bool awaits_memory = true;
  bool awaits_lds = true;
  for (std::size_t index = first; index < end; ++index) {
    const isa::Instruction& instruction = code_[index];
    const Step& step = steps_[index];
    alone += step.cycles;
    load.parts[kResources + loops_above_[index] % kLoopClasses] += 1;
    if (step.unit == Unit::kValu) load[Resource::kVectorAlu] += step.cycles;
    if (step.unit == Unit::kValu && step.cost == isa::Cost::kMatrix) {
      const int beyond_issue = std::max(0, matrix_cycles(device, instruction.opcode->matrix) - step.cycles);
      load[Resource::kVectorAlu] += beyond_issue;
      alone += beyond_issue;
    }
    if (step.unit == Unit::kScalar) load[Resource::kScalar] += step.cycles;
    if (step.unit == Unit::kLds) load[Resource::kLdsPort] += 2 * step.cycles;  // two SIMDs share one
    awaits_memory |= step.unit == Unit::kVectorMemory;
    awaits_lds |= step.unit == Unit::kLds || step.cost == isa::Cost::kScalarLoad;
    if (instruction.jump < 0) alone += device.salu_branch_cycles;
    if (step.cost == isa::Cost::kNop) alone += (instruction.immediate & 15) * device.cu_simds;
    if (step.cost == isa::Cost::kSleep) alone += (instruction.immediate & 127) * device.salu_sleep_cycles;
    if (step.cost != isa::Cost::kWait) continue;
    const isa::WaitCounts counts = isa::wait_counts(instruction.immediate, instruction.generation);
    if (counts.vm < no_wait.vm && std::exchange(awaits_memory, false)) alone += device.l1_latency;
    if (counts.lgkm < no_wait.lgkm && std::exchange(awaits_lds, false)) alone += device.lds_latency;
  }
  load[Resource::kLatency] = alone / waves_per_simd_;
  return load;
}

}  // namespace gcnsim::sim
