#pragma once

#include "frontend/launch/bound_arguments.h"
#include "sim/gpu/gpu.h"

namespace gcnsim::frontend {

// Made-up integers are small, so as indices they stay in the caches, and as counts they bear no relation to real ones.
// Throws InputError, with the buffers to give, if they decide an address or a loop's length. Nothing must have been
// written to the buffers yet.
void require_data_that_steers(sim::Gpu& gpu, const sim::Launch& launch, const Kernel& kernel,
                              BoundArguments& arguments);

}  // namespace gcnsim::frontend
