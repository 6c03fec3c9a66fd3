#pragma once

#include <vector>

#include "sim/sampling/work_profile.h"

namespace gcnsim::sim {

// Cuts a strand into stretches, turn by turn.
class StrandRecorder {
 public:
  void start(WaveMask waves);

  // For the load of the turn in hand.
  Load& load() { return piece_.load; }
  void add_lines(std::size_t lines) { effort_ += lines; }

  struct Turn {
    std::uint64_t instructions = 0;
    std::uint64_t longest = 0;  // of its waves
    bool has_looped = false;
    WaveMask running = 0;  // after it
  };
  void end_turn(const Turn& turn);

  // After the last turn.
  void classify(WorkProfile& profile, std::vector<Stretch>& stretches) const;

 private:
  struct Piece {
    Load load;
    std::uint64_t instructions = 0;
    std::uint64_t grain = 0;
    WaveMask waves = 0;

    Load load_of_each() const { return load.times(1 / static_cast<double>(instructions)); }
    bool can_absorb(const Piece& next) const;
    void absorb(const Piece& next);
  };

  void cut(WaveMask running);
  void coarsen();

  std::vector<Piece> pieces_;
  Piece piece_;
  std::uint64_t effort_ = 0;  // the piece's instructions and lines
  std::uint64_t critical_path_ = 0;
  std::uint64_t least_effort_ = 0;  // for each wave
};

}  // namespace gcnsim::sim
