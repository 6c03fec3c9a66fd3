#pragma once

#include <array>
#include <span>
#include <vector>

#include "sim/device/line.h"
#include "sim/launch/job.h"
#include "sim/memory/host_link.h"
#include "sim/sampling/load.h"

namespace gcnsim::sim {

// Estimates the Load of each access on the caches and beyond, from the reuse distances of its lines.
//
// It sees groups one after another, while the device runs many at once. So the age of a line that only one group uses
// is multiplied by the number of resident groups.
class ReuseMeter {
 public:
  explicit ReuseMeter(const Job& job);

  void start_group() { group_start_ = ++clock_; }
  // Adds to `load`.
  void measure(isa::Cost cost, std::span<const Line> lines, Load& load);

 private:
  struct Use {
    Line line = kNoLine;
    std::uint32_t time : 31 = 0;
    std::uint32_t is_shared : 1 = 0;  // between groups
  };
  // The probabilities for a line of a given age.
  struct Chances {
    float l1_miss;
    float l2_miss;
    float same_slice;  // that an atomic queues behind the previous one
  };
  static constexpr int kAges = 33;  // ages are binned by their bit width

  Chances use(std::span<const Line> lines);

  HostLines host_lines_;
  double l2_line_;  // the load of one line at L2
  double dram_line_;
  double host_line_;
  double atomic_pass_;
  double l2_latency_;  // in the units of Load
  double dram_latency_;
  double host_latency_;
  std::uint32_t l2_lines_;
  std::array<std::array<Chances, kAges>, 2> chances_{};  // by Use::is_shared
  std::vector<Use> uses_;
  std::uint32_t clock_ = 0;  // counts line uses, except quick repeats
  std::uint32_t group_start_ = 0;
};

}  // namespace gcnsim::sim
