#include "sim/launch/launch.h"

#include "sim/arithmetic.h"

namespace gcnsim::sim {

Dim3 Launch::groups() const {
  return {divide_up(global[0], local[0]), divide_up(global[1], local[1]), divide_up(global[2], local[2])};
}

std::uint64_t Launch::group_count() const {
  const Dim3 counts = groups();
  return std::uint64_t{counts[0]} * counts[1] * counts[2];
}

}  // namespace gcnsim::sim
