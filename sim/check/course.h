#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace gcnsim::sim {

struct Job;

// Where two runs of a launch on different data first part.
struct Parting {
  enum class Kind : std::uint8_t { kAddress, kLoop };

  Kind kind;
  std::string source_line;  // "a.cl:7", or empty
};

// Runs some groups, and then again after each call of `change_data` that returns true, to see whether the data decides
// an address, or which lanes make a loop's passes. Data that only picks a side of a branch does not count, nor a
// fault, nor addresses that scatter just as widely over the same cache lines. What the groups store is undone.
std::optional<Parting> find_parting(const Job& job, const std::function<bool()>& change_data);

}  // namespace gcnsim::sim
