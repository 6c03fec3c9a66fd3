#include "sim/sampling/quasi_random_order.h"

#include <algorithm>
#include <cmath>

namespace gcnsim::sim {

QuasiRandomOrder::QuasiRandomOrder(const std::array<std::uint64_t, 3>& grid) : grid_(grid) {
  // The positive roots of x^(d+1) = x + 1, whose inverse powers spread points best in d dimensions.
  constexpr std::array kRatios{2.0, 1.618033988749895, 1.324717957244746, 1.220744084605759};
  const double ratio = kRatios[grid.size() - std::ranges::count(grid, 1)];
  double step = 1;
  for (std::size_t axis = 0; axis < grid.size(); ++axis) {
    if (grid[axis] > 1) step_[axis] = step /= ratio;
  }
}

std::optional<std::uint64_t> QuasiRandomOrder::next() {
  while (given_.size() < grid_[0] * grid_[1] * grid_[2]) {
    std::uint64_t cell = 0;
    for (std::size_t axis = grid_.size(); axis-- > 0;) {
      cell = cell * grid_[axis] + static_cast<std::uint64_t>(position_[axis] * static_cast<double>(grid_[axis]));
      position_[axis] = std::fmod(position_[axis] + step_[axis], 1);
    }
    if (take(cell)) return cell;
  }
  return std::nullopt;
}

}  // namespace gcnsim::sim
