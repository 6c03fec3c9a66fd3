#pragma once

#include <functional>
#include <set>
#include <vector>

#include "sim/sampling/access_meter.h"
#include "sim/sampling/dependences.h"
#include "sim/sampling/group_walk.h"
#include "sim/sampling/phase_recorder.h"

namespace gcnsim::sim {

// What the slice has done in some groups, turn by turn. It does not depend on any other group.
struct GroupTrace {
  struct Access {
    std::uint8_t task;
    isa::Cost cost;
    std::uint8_t lines;
  };
  struct Turn {
    Load load;  // all but what depends on the reuse of lines
    PhaseRecorder::Turn figures;
    std::size_t accesses;  // how many of the trace's come before its end
    std::uint8_t task;
    WaveMask starts;  // the group's waves, if this is its first turn
    bool ends_group;
  };

  std::vector<Turn> turns;
  std::vector<Access> accesses;
  std::vector<Line> lines;  // of each access in turn

  std::size_t bytes() const {
    return std::span(turns).size_bytes() + std::span(accesses).size_bytes() + std::span(lines).size_bytes();
  }
  void clear() {
    turns.clear();
    accesses.clear();
    lines.clear();
  }
};

// Runs a kernel's slice in one group at a time.
class GroupTracer {
 public:
  // Tracers with different numbers may run at once.
  GroupTracer(const Job& job, const std::set<std::size_t>& steering_stores, Dependences& dependences, int number);

  // Appends to `trace`. A long group calls `pause` now and then, which may clear
  // the trace. Throws Fault, Blocks::UnforeseenCode, and what Dependences::note() throws.
  void run(std::uint64_t group, GroupTrace& trace, const std::function<void(const GroupWalk&)>& pause);

  // Whether the waves of a group are one task.
  bool has_barrier() const { return has_barrier_; }
  const SlicedJob& sliced() const { return sliced_; }
  Blocks& blocks() { return blocks_; }

  // The GroupWalk::Visitor interface.
  void execute(WaveContext& context, const isa::Instruction& instruction);
  void leave(int wave, const BasicBlock& block) { loads_[task_of(wave)].add(block.load); }

 private:
  std::uint8_t task_of(int wave) const { return has_barrier_ ? 0 : static_cast<std::uint8_t>(wave); }
  void take_turns(GroupWalk& walk);
  void end_turn(std::uint8_t task, const PhaseRecorder::Turn& figures);

  bool has_barrier_;
  SlicedJob sliced_;
  Blocks blocks_;
  AccessMeter meter_;
  Dependences& dependences_;
  LoneGroup storage_;
  GroupTrace* trace_ = nullptr;
  WaveMask starting_ = 0;                      // the group's waves, until its first turn has ended
  std::array<Load, kMostGroupWaves> loads_{};  // of each task's turn so far
};

}  // namespace gcnsim::sim
