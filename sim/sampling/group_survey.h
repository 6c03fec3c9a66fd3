#pragma once

#include <memory>
#include <optional>
#include <set>

#include "sim/sampling/access_meter.h"
#include "sim/sampling/dependences.h"
#include "sim/sampling/group_walk.h"
#include "sim/sampling/strand_recorder.h"

namespace gcnsim::sim {

// What a slice must hold, and what must be watched, for it to be true. Both are learnt by running it.
struct Feeds {
  std::set<std::size_t> stores;
  std::set<const isa::Buffer*> buffers;
};

// Looks at one group after another, and tells each one's pattern.
class GroupSurvey {
 public:
  // Thrown when the feeds have grown, and memory must first be put back as it was.
  struct StartAgain {};

  GroupSurvey(const Job& job, Feeds& feeds, WorkProfile& profile);

  // Throws Fault if the group faults or hangs, and Dependences::GroupsCommunicate.
  WorkProfile::Pattern survey(std::uint64_t group);

  // These two change when the slice grows.
  const SlicedJob& sliced() const { return *sliced_; }
  Blocks& blocks() { return *blocks_; }
  const Dependences& dependences() const { return dependences_; }
  // Of the addresses so far.
  std::uint64_t signature() const { return signature_; }

  // As the visitor of a walk.
  void execute(WaveContext& context, const isa::Instruction& instruction);
  void leave(int wave, const Block& block) { recorder_of(wave).load().add(block.load); }

 private:
  void slice();
  WorkProfile::Pattern walk(std::uint64_t group);
  void record_turns(GroupWalk& walk);
  StrandRecorder& recorder_of(int wave) { return recorders_[has_barrier_ ? 0 : wave]; }

  const Job& job_;
  Feeds& feeds_;
  WorkProfile& profile_;
  bool has_barrier_;
  std::optional<SlicedJob> sliced_;
  std::optional<Blocks> blocks_;
  AccessMeter meter_;
  Dependences dependences_;
  LoneGroup storage_;
  std::array<StrandRecorder, kMostGroupWaves> recorders_;
  std::array<std::vector<Stretch>, kMostGroupWaves> strands_;
  std::uint64_t signature_ = 0;
};

}  // namespace gcnsim::sim
