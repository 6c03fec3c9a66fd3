#pragma once

#include "sim/sampling/blocks.h"
#include "sim/sampling/twins.h"

namespace gcnsim::sim {

// Runs the corners of a box side by side. They are alike if no loaded value that differs steers, and ids enter the
// slice only affinely. Then every group in the box takes the same path, and its addresses are the first group's moved
// as a whole, within the same buffers.
//
// The slice must be true for the box's first group, and steer by no buffer that the kernel writes. Throws Fault if a
// corner faults.
Likeness prove_alike(const SlicedJob& sliced, Blocks& blocks, const Box& box);

}  // namespace gcnsim::sim
