#pragma once

#include <cstdint>
#include <map>

#include "sim/launch/observer.h"
#include "tools/analysis/profile.h"
#include "tools/analysis/recording.h"

namespace gcnsim::tools {

// Keeps those of a run's events that fall in a window. Their times count from the launch's start.
class Recorder {
 public:
  explicit Recorder(const Window& window);

  // These two are only for the window's CUs.
  void arrive(const sim::Arrival& arrival);
  void charge(const sim::Charge& charge);
  void depart(const sim::WaveId& wave, sim::Cycle time);

  // `end` is where timing stopped.
  Recording finish(const Profile& profile, const sim::Footprint& held, sim::Cycle end) &&;

 private:
  void end_at(sim::Cycle end);

  Recording recording_;
  std::size_t most_stretches_;
  std::size_t stretches_ = 0;
  // The waves by number. Until finish(), a stretch refers to instructions by offset, not by index.
  std::map<std::uint64_t, RecordedWave> waves_;
};

// Adds the waves of the next of the launches that ran together.
void add_launch(Recording& all, Recording launch);

}  // namespace gcnsim::tools
