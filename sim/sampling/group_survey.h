#pragma once

#include <functional>
#include <optional>
#include <set>

#include "sim/sampling/group_tracer.h"
#include "sim/sampling/reuse_meter.h"

namespace gcnsim::sim {

// What must hold for a slice to be valid. It is learnt by running the slice.
struct SliceNeeds {
  std::set<std::size_t> stores;          // to include
  std::set<const isa::Buffer*> buffers;  // to watch
  bool one_thread = false;               // as the slice changes some buffer
};

// Finds the pattern of each group's work.
class GroupSurvey {
 public:
  // Thrown when SliceNeeds has grown, and memory must be restored before the survey starts again.
  struct StartAgain {};
  using Found = std::function<void(const WorkProfile::Pattern&)>;

  GroupSurvey(const Job& job, SliceNeeds& needs, WorkProfile& profile);

  // Throws Fault if the group faults or hangs, and Dependences::GroupsCommunicate.
  WorkProfile::Pattern survey(std::uint64_t group);
  // The same for groups that another tracer has run, with these Dependences. It calls `found` for each whole group.
  void survey(const GroupTrace& trace, const Dependences& dependences, const Found& found);

  // These two change when the slice grows.
  const SlicedJob& sliced() const { return tracer_->sliced(); }
  Blocks& blocks() { return tracer_->blocks(); }
  const Dependences& dependences() const { return dependences_; }
  // A hash of the addresses accessed so far.
  std::uint64_t signature() const { return signature_; }

 private:
  void slice();
  WorkProfile::Pattern walk(std::uint64_t group);
  void follow(const GroupTrace& trace, const Found& found);
  void start_group(WaveMask waves);
  WorkProfile::Pattern end_group();

  const Job& job_;
  SliceNeeds& needs_;
  WorkProfile& profile_;
  Dependences dependences_;
  std::optional<GroupTracer> tracer_;
  GroupTrace trace_;
  ReuseMeter meter_;
  std::size_t task_count_ = 0;  // of the latest group
  std::array<PhaseRecorder, kMostGroupWaves> recorders_;
  std::array<std::vector<Phase>, kMostGroupWaves> tasks_;
  std::uint64_t signature_ = 0;
};

}  // namespace gcnsim::sim
