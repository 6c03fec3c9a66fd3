#pragma once

#include <memory>
#include <optional>
#include <set>

#include "sim/sampling/access_meter.h"
#include "sim/sampling/dependences.h"
#include "sim/sampling/group_walk.h"
#include "sim/sampling/phase_recorder.h"

namespace gcnsim::sim {

// The stores that a slice must include, and the buffers to watch, for it to be valid. Both are learnt by running it.
struct SliceNeeds {
  std::set<std::size_t> stores;
  std::set<const isa::Buffer*> buffers;
};

// Runs the slice of one group at a time, and returns each group's pattern of work.
class GroupSurvey {
 public:
  // Thrown when SliceNeeds has grown, and memory must be restored before the survey starts again.
  struct StartAgain {};

  GroupSurvey(const Job& job, SliceNeeds& needs, WorkProfile& profile);

  // Throws Fault if the group faults or hangs, and Dependences::GroupsCommunicate.
  WorkProfile::Pattern survey(std::uint64_t group);

  // These two change when the slice grows.
  const SlicedJob& sliced() const { return *sliced_; }
  Blocks& blocks() { return *blocks_; }
  const Dependences& dependences() const { return dependences_; }
  // A hash of the addresses accessed so far.
  std::uint64_t signature() const { return signature_; }

  // The GroupWalk::Visitor interface.
  void execute(WaveContext& context, const isa::Instruction& instruction);
  void leave(int wave, const BasicBlock& block) { recorder_of(wave).load().add(block.load); }

 private:
  void slice();
  WorkProfile::Pattern walk(std::uint64_t group);
  void record_turns(GroupWalk& walk);
  PhaseRecorder& recorder_of(int wave) { return recorders_[has_barrier_ ? 0 : wave]; }

  const Job& job_;
  SliceNeeds& needs_;
  WorkProfile& profile_;
  bool has_barrier_;
  std::optional<SlicedJob> sliced_;
  std::optional<Blocks> blocks_;
  AccessMeter meter_;
  Dependences dependences_;
  LoneGroup storage_;
  std::array<PhaseRecorder, kMostGroupWaves> recorders_;
  std::array<std::vector<Phase>, kMostGroupWaves> tasks_;
  std::uint64_t signature_ = 0;
};

}  // namespace gcnsim::sim
