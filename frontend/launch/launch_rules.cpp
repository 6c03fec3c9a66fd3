#include "frontend/launch/launch_rules.h"

#include <fmt/core.h>

#include <cmath>

#include "frontend/launch/group_size.h"
#include "frontend/support/limits.h"

namespace gcnsim::frontend {

bool is_too_large(const sim::Dim3& global) {
  return 1.0 * global[0] * global[1] * global[2] > std::exp2(kGridItemsExponent);
}

void require_grid_within_limit(const sim::Dim3& global) {
  if (is_too_large(global))
    throw InputError(fmt::format("the grid is larger than the limit of 2^{} work-items", kGridItemsExponent));
}

sim::Demand group_demand(const Kernel& kernel, int lds_bytes, const sim::Dim3& group) {
  return {.vgprs = kernel.vgprs_allocated,
          .sgprs = kernel.sgprs_allocated,
          .lds_bytes = lds_bytes,
          .group_items = group_items(group),
          .has_scratch = kernel.scratch_bytes != 0 || kernel.dynamic_stack};
}

}  // namespace gcnsim::frontend
