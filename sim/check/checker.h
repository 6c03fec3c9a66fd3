#pragma once

#include "sim/check/report.h"
#include "sim/launch/job.h"

namespace gcnsim::sim {

// Runs the job with every check, and undoes its stores. `spare_scratch` is a buffer as large as the job's own scratch
// memory. If the kernel faults, the findings so far are added to the message, since they may be the cause.
CheckReport check_job(const Job& job, Author author, isa::Address spare_scratch);

}  // namespace gcnsim::sim
