#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "frontend/runtime/session/report.h"
#include "frontend/runtime/session/settings.h"

namespace gcnsim::frontend {

struct KernelVariant {
  std::string name;
  KernelShape shape;

  bool operator<(const KernelVariant& other) const;
};

// The sums over the launches of one kernel.
struct KernelTally {
  KernelVariant variant;
  std::uint64_t launches = 0;   // with those that faulted
  std::uint64_t estimates = 0;  // sampled launches, whose results are incomplete
  std::uint64_t faults = 0;
  std::string first_fault;
  std::uint64_t overruns = 0;  // launches that reached into a buffer's padding
  std::string first_overrun;
  double seconds = 0;
  sim::Statistics statistics;
};

// Totals of what a program ran on the device. Its size depends on the number of kernels, not of launches.
class Summary {
 public:
  struct Skip {
    std::string reason;
    std::string kernel;

    auto operator<=>(const Skip&) const = default;
  };

  void add(const Report& report);

  // The longest-running first.
  std::vector<KernelTally> kernels() const;
  std::uint64_t launches() const;
  double seconds() const;

  // The launches that were captured, and those that were not.
  std::uint64_t saved() const { return saved_; }
  const std::map<Skip, std::uint64_t>& skipped() const { return skipped_; }

 private:
  std::map<KernelVariant, KernelTally> tallies_;
  std::uint64_t saved_ = 0;
  std::map<Skip, std::uint64_t> skipped_;
};

}  // namespace gcnsim::frontend
