#pragma once

#include <vector>

#include "sim/sampling/projection.h"

namespace gcnsim::sim {

// The timed and the projected parts of a launch so far, in order, and by how much they may be off.
class RunningTotal {
 public:
  explicit RunningTotal(double care) : care_(care) {}

  void add(const Measurement& measurement);
  // The corrections are cycles to add: from the check after the leap, and for the warming up before that check.
  void add(const Leap& leap, const SteadyState& before, double correction, double warm_up);
  // The cycles by which the leaps may have moved the end, by placing groups elsewhere.
  void set_luck(double cycles) { luck_cycles_ = cycles; }

  double cycles() const { return cycles_; }
  double instructions() const { return instructions_; }
  double error_cycles() const { return error_cycles_; }
  bool has_leapt() const { return has_leapt_; }

  // Both are for when all of the launch has been added.
  Statistics statistics(const WorkProfile& profile) const;
  void tell(Observer& observer) const;

 private:
  double care_;
  Account account_;
  std::vector<Residency> residency_;
  double cycles_ = 0;
  double instructions_ = 0;
  double projected_instructions_ = 0;
  double error_cycles_ = 0;
  double luck_cycles_ = 0;
  bool has_leapt_ = false;
};

}  // namespace gcnsim::sim
