#pragma once

#include <cstdint>
#include <map>

namespace gcnsim::sim {

// How many instructions each group of a grid executes, interpolated between the groups that were counted.
class WorkProfile {
 public:
  void add(std::uint64_t group, double instructions) { counts_[group] = instructions; }
  std::size_t size() const { return counts_.size(); }

  // The rest need the grid's first and last groups to have been counted.
  double at(std::uint64_t group) const;
  // Of the groups before `end`.
  double sum(std::uint64_t end) const;
  double total() const { return sum(counts_.rbegin()->first + 1); }

  // The standard error of total(), as a share of it, from how well each count's neighbours predict it.
  double error() const;
  // Whether the groups are all about as long.
  bool is_even() const;

 private:
  std::map<std::uint64_t, double> counts_;
};

}  // namespace gcnsim::sim
