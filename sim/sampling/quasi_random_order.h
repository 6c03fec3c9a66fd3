#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <unordered_set>

#include "sim/launch/launch.h"

namespace gcnsim::sim {

// Gives each cell of a grid once, in a low-discrepancy order: every prefix covers the grid evenly. The steps are
// irrational, so the order cannot line up with any pattern in a kernel.
class QuasiRandomOrder {
 public:
  explicit QuasiRandomOrder(const std::array<std::uint64_t, 3>& grid);
  explicit QuasiRandomOrder(const Dim3& grid)
      : QuasiRandomOrder(std::array<std::uint64_t, 3>{grid[0], grid[1], grid[2]}) {}

  // The next cell's number, with x fastest. Nothing once all have been given.
  std::optional<std::uint64_t> next();
  // Counts a cell as given. Returns false if it already was.
  bool take(std::uint64_t cell) { return given_.insert(cell).second; }

 private:
  std::array<std::uint64_t, 3> grid_;
  std::array<double, 3> step_{};
  std::array<double, 3> position_{0.5, 0.5, 0.5};
  std::unordered_set<std::uint64_t> given_;
};

}  // namespace gcnsim::sim
