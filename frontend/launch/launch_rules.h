#pragma once

#include "frontend/launch/build.h"
#include "isa/error.h"
#include "sim/residency/occupancy.h"

// What holds for every launch, whether options or an OpenCL program describe it.
namespace gcnsim::frontend {

// Past the limit on a grid's work-items, for which the second throws InputError.
bool is_too_large(const sim::Dim3& global);
void require_grid_within_limit(const sim::Dim3& global);

// What one group asks of any CU: the descriptor's registers, with a budget's padding. `lds_bytes` includes the kernel's
// own.
sim::Demand group_demand(const Kernel& kernel, int lds_bytes, const sim::Dim3& group);

}  // namespace gcnsim::frontend
