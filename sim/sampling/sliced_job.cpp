#include "sim/sampling/sliced_job.h"

namespace gcnsim::sim {
namespace {

Launch with_program(Launch launch, isa::Program program) {
  launch.program = std::make_shared<const isa::Program>(std::move(program));
  return launch;
}

}  // namespace

SlicedJob::SlicedJob(const Job& whole, const std::set<std::size_t>& steering_stores)
    : slice_(*whole.launch.program, *whole.launch.program->at(whole.launch.entry_offset), whole.setup.footprint().vgprs,
             steering_stores),
      launch_(with_program(whole.launch, slice_.program())),
      machine_{.memory = whole.machine.memory,
               .program = *launch_.program,
               .code_base = launch_.code_base,
               .gds = whole.machine.gds,
               .record_accesses = true},
      setup_(whole.device, launch_, machine_, whole.setup.scratch()),
      job_{whole.device, launch_, whole.options, setup_, machine_} {}

}  // namespace gcnsim::sim
