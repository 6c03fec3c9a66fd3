#include "isa/analysis/slice.h"

#include <algorithm>

#include "isa/analysis/needs.h"
#include "isa/execution/wave.h"
#include "isa/instruction/hardware_register.h"

namespace gcnsim::isa {
namespace {

// Whether it may use other registers or memory than it names.
bool hides_operands(const Instruction& instruction) {
  if (instruction.opcode == nullptr) return false;
  const Opcode& row = *instruction.opcode;
  const auto is_lds_direct = [](const Operand& source) { return source.is(Special::kLdsDirect); };
  const bool forks = instruction.cost == Cost::kBranch && row.has(Trait::kWritesExec);
  return row.has(Trait::kStartsIndexing) || row.has(Trait::kRelativeSource) || row.has(Trait::kRelativeDestination) ||
         forks || instruction.memory.lds || std::ranges::any_of(instruction.src, is_lds_direct);
}

bool reads_clock_or_placement(const Instruction& instruction) {
  if (instruction.cost == Cost::kClock) return true;
  return instruction.opcode != nullptr && instruction.opcode->immediate == Immediate::kHardwareRegister &&
         instruction.dst.present() && HardwareField(instruction.immediate).id != HardwareRegister::kMode;
}

bool reads_idle_lanes(const Instruction& instruction) {
  return instruction.form == Form::kDpp || instruction.cost == Cost::kLdsCrossbar ||
         instruction.cost == Cost::kMatrix || instruction.opcode->has(Trait::kSelectsLane);
}

// Whether it is in every slice: it branches, traps or sets a mode, and so affects whatever follows it.
bool always_steers(const Instruction& instruction, const RegisterUse& use) {
  if (use.writes.sgprs.test(kExec) || use.writes.sgprs.test(kExec + 1)) return true;
  if (is_memory(instruction.cost)) return false;
  return !is_alu(instruction.cost) ||
         (use.writes.sgprs.none() && use.writes.vgprs.none() && !instruction.opcode->has(Trait::kWritesScc));
}

RegisterSet address_registers(const Instruction& instruction, const RegisterUse& use) {
  if (instruction.cost == Cost::kLdsCrossbar) return {};
  RegisterSet registers{.sgprs = use.reads.sgprs};
  registers.add(instruction.src[kAddress]);
  return registers;
}

void do_nothing(Wave& /*wave*/, const Instruction& /*instruction*/) {}

template <Handler Handlers::* kPath>
void locate_with(Wave& wave, const Instruction& instruction) {
  struct Stillness {
    Machine& machine;
    ~Stillness() { machine.moves_data = true; }
  } const stillness{*wave.machine};
  stillness.machine.moves_data = false;
  (instruction.opcode->handlers.*kPath)(wave, instruction);
}

Handler handler_without_results(const Instruction& instruction) {
  if (is_alu(instruction.cost) || instruction.cost == Cost::kLdsCrossbar) return do_nothing;
  // A scalar access is simply executed, since finding its address costs as much.
  if (instruction.cost < Cost::kVectorLoad) return instruction.run;
  const Handlers& handlers = instruction.opcode->handlers;
  if (instruction.run == handlers.avx512) return locate_with<&Handlers::avx512>;
  return instruction.run == handlers.avx2 ? locate_with<&Handlers::avx2> : locate_with<&Handlers::portable>;
}

}  // namespace

Slice::Slice(const Program& program, const Instruction& entry, VectorAllocation allocation,
             const std::set<std::size_t>& stores)
    : program_(&program), steers_(program.instructions().size()), scc_steers_(steers_.size()) {
  const ControlFlow flow = trace_control_flow(program, entry);
  const Instruction* const first = program.instructions().data();
  is_whole_ = !flow.complete || std::ranges::any_of(flow.nodes, [&](const ControlFlow::Node& node) {
    return hides_operands(*node.instruction) || allocation.first_beyond(*node.instruction) != nullptr;
  });

  std::vector<RegisterUse> uses;
  for (const ControlFlow::Node& node : flow.nodes) uses.push_back(register_use(*node.instruction));
  const auto needs_before = [&](std::size_t node, const Needs& after) {
    const Instruction& instruction = *flow.nodes[node].instruction;
    const std::size_t index = &instruction - first;
    if (instruction.opcode == nullptr) return after;
    const RegisterUse& use = uses[node];
    const bool scc_steers = after.scc && instruction.opcode->has(Trait::kWritesScc);
    Needs before = after.above(instruction, use.writes, Needs::kEveryLane);
    if (scc_steers || always_steers(instruction, use) || stores.contains(index) ||
        use.writes.meets(after.registers())) {
      steers_[index] = true;
      scc_steers_[index] = scc_steers_[index] || scc_steers;
      before.sgprs |= use.reads.sgprs;
      before.scc |= reads_scc(instruction);
      before.add(reads_idle_lanes(instruction) ? Needs::kEveryLane : kExec, use.reads.vgprs);
    } else if (is_memory(instruction.cost)) {
      const RegisterSet address = address_registers(instruction, use);
      before.sgprs |= address.sgprs;
      before.add(kExec, address.vgprs);
    }
    return before;
  };
  if (is_whole_) {
    steers_.flip();
  } else {
    solve_needs(flow, needs_before);
  }

  for (const Instruction* instruction : reachable_instructions(program, entry)) {
    if (steers_[instruction - first] && reads_clock_or_placement(*instruction)) reads_the_hardware_ = instruction;
  }
  for (const Instruction& instruction : program.instructions()) {
    if (instruction.cost == Cost::kRefused) steers_[&instruction - first] = true;
  }
}

Program Slice::program() const {
  return program_->with_handlers([&](const Instruction& instruction) {
    return steers(&instruction - program_->instructions().data()) ? instruction.run
                                                                  : handler_without_results(instruction);
  });
}

void locate_access(Wave& wave, const Instruction& instruction) { locate_with<&Handlers::portable>(wave, instruction); }

}  // namespace gcnsim::isa
