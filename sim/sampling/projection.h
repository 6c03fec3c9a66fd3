#pragma once

#include <limits>

#include "sim/sampling/measurement.h"

namespace gcnsim::sim {

// What the last two spans of a measurement show.
struct SteadyState {
  SteadyState(const Job& job, const WorkProfile& profile, const Measurement& measurement, TimedKinds& known);

  // Whether its spans lie on either side of a change, and are more than noisy.
  bool is_changing_speed() const;

  Flow start;
  Flow end;
  Ledger timed;
  Account account;
  Speeds speeds;             // at which the flow does as much in those spans as the timed run did
  double unsteadiness;       // by what share each span departs from them
  bool is_changing = false;  // the two spans did other work
  double backlog;            // at its end
};

// By what share a projection at these speeds misses the like work that was timed before them. Waves that go through
// their phases in convoy can change speed more slowly than two spans show.
double hindsight(const SteadyState& steady, const Measurement& measurement);

// How far a leap may go.
struct Reach {
  double doubt_rate;       // its doubt may be this share of its own cycles,
  double doubt_of_launch;  // and this share of the launch's, which is also all that it may spend on unlike work
  double elapsed;
  double least_total;
  double laxity = 1;  // forgives noise, and multiplies the share of the launch
  double cycles = std::numeric_limits<double>::infinity();
  double instructions = std::numeric_limits<double>::infinity();
};

// A part of a launch that is not timed, but projected at the speeds of the steady state before it.
struct Leap {
  Flow end;
  double cycles = 0;
  double instructions = 0;
  double wave_cycles = 0;
  double departure = 0;      // the sum over its cycles of the square of Speeds::distance()
  double far_departure = 0;  // likewise, of the part of that distance which is more than noise
  std::vector<Residency> residency;

  // By how many cycles it may be off, as far as can be told before timing what follows it.
  double doubt(const SteadyState& from, double laxity = 1) const;
};

// Goes on for as long as the work is like what was timed.
Leap leap_from(const SteadyState& steady, const Reach& reach);

// A measurement starts with empty queues and cold caches. These are the cycles to add to its first span, for that to
// have gone at the speeds of the leap before it.
double warm_up_correction(const Leap& leap, const SteadyState& before, const Ledger& first_span);

// What the steady state after a leap says of it.
struct LeapCheck {
  double correction;  // the cycles to add
  double surprise;    // by what share speeds changed for no reason that the census shows
};
LeapCheck check(const Leap& leap, const SteadyState& before, const SteadyState& after);

}  // namespace gcnsim::sim
