#pragma once

#include <vector>

#include "sim/sampling/projection.h"

namespace gcnsim::sim {

// Adds up the timed and the projected parts of a launch, in order, and their estimated error.
class RunningTotal {
 public:
  explicit RunningTotal(double care) : care_(care) {}

  void add(const Measurement& measurement);
  // `correction` and `warm_up` are cycles to add: from the check after the leap, and for that check's warm-up.
  void add(const Leap& leap, const SteadyState& before, double correction, double warm_up);
  // The cycles by which the leaps may have moved the end, by placing groups differently.
  void set_placement_error(double cycles) { placement_error_ = cycles; }

  double cycles() const { return cycles_; }
  double instructions() const { return instructions_; }
  double error_cycles() const { return error_cycles_; }
  bool has_leapt() const { return has_leapt_; }

  // Call these two only once all of the launch has been added.
  Statistics statistics(const WorkProfile& profile) const;
  void tell(Observer& observer) const;

 private:
  double care_;
  CounterTotals counts_;
  std::vector<Residency> residency_;
  double cycles_ = 0;
  double instructions_ = 0;
  double projected_instructions_ = 0;
  double error_cycles_ = 0;
  double placement_error_ = 0;
  bool has_leapt_ = false;
};

}  // namespace gcnsim::sim
