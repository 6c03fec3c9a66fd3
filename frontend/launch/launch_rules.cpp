#include "frontend/launch/launch_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "frontend/launch/group_size.h"
#include "frontend/support/limits.h"

namespace gcnsim::frontend {

namespace {

// The compiler pads a descriptor to hold a wave count on register files of these sizes.
bool has_real_register_files(const sim::Device& device) {
  return device.simd_vgprs == 256 &&
         device.simd_sgprs == (device.target->generation < isa::Generation::kGfx8 ? 512 : 800);
}

}  // namespace

bool is_too_large(const sim::Dim3& global) {
  return 1.0 * global[0] * global[1] * global[2] > std::exp2(kGridItemsExponent);
}

void require_grid_within_limit(const sim::Dim3& global) {
  if (is_too_large(global))
    throw InputError(fmt::format("the grid is larger than the limit of 2^{} work-items", kGridItemsExponent));
}

sim::Demand group_demand(const Kernel& kernel, const sim::Device& device, int lds_bytes, const sim::Dim3& group) {
  const bool keeps_padding = has_real_register_files(device);
  return {.vgprs = keeps_padding ? kernel.vgprs_allocated : std::max(kernel.vgprs, 1),
          .sgprs = keeps_padding ? kernel.sgprs_allocated : std::max(kernel.sgprs, 1),
          .lds_bytes = lds_bytes,
          .group_items = group_items(group)};
}

}  // namespace gcnsim::frontend
