#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace gcnsim::sim {

struct Job;

// The first place where two runs of a launch on different data differ.
struct DataDependence {
  enum class Kind : std::uint8_t { kAddress, kLoop };

  Kind kind;
  std::string source_line;  // "a.cl:7", or empty
};

// Finds out whether the data decides an address, or which lanes run a loop's iterations. Runs some groups, and runs
// them again after each call of `change_data` that returns true; their stores are undone. It ignores faults, data that
// only picks a side of a branch, and addresses that scatter just as widely over the same cache lines.
std::optional<DataDependence> find_data_dependence(const Job& job, const std::function<bool()>& change_data);

}  // namespace gcnsim::sim
