#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/hang/rehearsal.h"

namespace gcnsim::sim {

// Where a wave stays for as long as memory does not change.
struct Wait {
  enum class Kind : std::uint8_t { kPollsMemory, kPollsGds, kPollsLds, kLoops, kAtBarrier };

  Kind kind;
  const isa::Instruction* instruction;  // the read, the branch back, or the barrier
  std::uint64_t address = 0;            // that the first lane polls: physical, or in LDS or GDS
  isa::LaneMask lanes = 0;

  // Another group could end such a wait.
  bool is_on_others() const { return kind == Kind::kPollsMemory || kind == Kind::kPollsGds; }
};

// Proves that waves do nothing but wait, by running copies of them until their state repeats. Waves that change
// nothing cannot affect each other, so the proof holds in whatever order they run.
class SpinSearch {
 public:
  // It follows a wave for at most `patience` instructions.
  SpinSearch(const Job& job, std::uint64_t patience) : job_(job), patience_(patience) {}

  // A wait for each wave, or nothing if the group may yet get further by itself.
  std::optional<std::vector<Wait>> waits_of(const ResidentGroup& group);
  // Nothing unless the wave spins without meeting a barrier.
  std::optional<Wait> spin_of(const ResidentWave& wave);

  // So far, in instructions, or as many as would take as long.
  std::uint64_t effort() const { return effort_; }

 private:
  enum class Barriers : std::uint8_t { kHold, kPass };

  std::optional<Wait> follow(Rehearsal& rehearsal, WaveContext& context, Barriers barriers);

  Job job_;
  std::uint64_t patience_;
  std::uint64_t effort_ = 0;
};

}  // namespace gcnsim::sim
