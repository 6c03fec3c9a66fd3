#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <unordered_set>

#include "sim/launch.h"

namespace gcnsim::sim {

// The cells of a grid, each at most once, in an order whose every beginning covers the grid evenly. Its steps
// are irrational, so it falls in with no pattern that a kernel could have.
class Spread {
 public:
  explicit Spread(const std::array<std::uint64_t, 3>& grid);
  explicit Spread(const Dim3& grid) : Spread(std::array<std::uint64_t, 3>{grid[0], grid[1], grid[2]}) {}

  // A cell's number, with x fastest. Nothing once all have been given.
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
