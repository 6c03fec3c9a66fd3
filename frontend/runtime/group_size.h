#pragma once

#include <optional>

#include "frontend/spec/spec.h"

namespace gcnsim::frontend {

// The launch's group; else the kernel's required one; else the largest of up to 256 items that divides the grid,
// as a tile where the grid has the rows for one.
sim::Dim3 choose_group(const LaunchSpec& spec, const std::optional<sim::Dim3>& required, int bound);

// Throws InputError past the 1,024 that any GCN GPU allows.
int group_items(const sim::Dim3& group);

// Rows of a few work-items use a small part of each cache line that they touch.
bool has_narrow_rows(const sim::Dim3& global, const sim::Dim3& group);

bool has_partial_group(const sim::Dim3& global, const sim::Dim3& group);

}  // namespace gcnsim::frontend
