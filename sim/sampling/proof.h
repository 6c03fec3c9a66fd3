#pragma once

#include "sim/sampling/blocks.h"
#include "sim/sampling/probe_groups.h"

namespace gcnsim::sim {

// Tries to prove that all groups in a box take the same path, with addresses that are the first group's plus an offset,
// in the same buffers. It runs the box's corners in lockstep. The proof holds if the slice uses no loaded value that
// differs between them, and depends on the group ids only affinely.
//
// The slice must be valid for the box's first group, and depend on no buffer that the kernel writes. Throws Fault if a
// corner faults.
Likeness prove_alike(const SlicedJob& sliced, Blocks& blocks, const Box& box);

}  // namespace gcnsim::sim
