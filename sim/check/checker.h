#pragma once

#include "sim/check/report.h"
#include "sim/modes/job.h"

namespace gcnsim::sim {

// Runs the job on trial, with every check. `spare_scratch` is a buffer as large as the job's own scratch memory.
// A fault's message gains what was found before it, which may be its cause.
CheckReport check_job(const Job& job, Author author, isa::Address spare_scratch);

}  // namespace gcnsim::sim
