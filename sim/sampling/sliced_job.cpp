#include "sim/sampling/sliced_job.h"

#include "isa/analysis/control_flow.h"

namespace gcnsim::sim {
namespace {

Launch with_program(Launch launch, isa::Program program) {
  launch.program = std::make_shared<const isa::Program>(std::move(program));
  return launch;
}

}  // namespace

SlicedJob::SlicedJob(const Job& whole, const std::set<std::size_t>& steering_stores)
    : slice_(*whole.launch.program, *whole.launch.program->at(whole.launch.entry_offset),
             whole.setup.vector_allocation(), steering_stores),
      launch_(with_program(whole.launch, slice_.program())),
      machine_{.memory = whole.machine.memory,
               .program = *launch_.program,
               .code_base = launch_.code_base,
               .gds = whole.machine.gds,
               .record_accesses = true,
               .marks = whole.machine.marks},
      setup_(whole.setup.like(whole.device, launch_, machine_)),
      job_{whole.device, launch_, whole.options, setup_, machine_},
      foreseen_(launch_.program->instructions().size()) {
  const isa::Program& program = *launch_.program;
  for (const isa::Instruction* instruction : isa::reachable_instructions(program, *program.at(launch_.entry_offset)))
    foreseen_[index_of(*instruction)] = true;
}

}  // namespace gcnsim::sim
