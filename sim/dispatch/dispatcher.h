#pragma once

#include <deque>
#include <vector>

#include "sim/cu/compute_unit.h"
#include "sim/dispatch/group_placer.h"
#include "sim/dispatch/pool.h"
#include "sim/dispatch/wave_setup.h"
#include "sim/residency/cu_allocator.h"

namespace gcnsim::sim {

// Places whole groups on CUs, in order, as room appears, and frees what ended waves held.
class Dispatcher {
 public:
  Dispatcher(const LaunchContext& launch, const WaveSetup& setup, std::deque<ComputeUnit>& cus, Cycle start);

  // Acts on the cycles before `end`, which the CUs must already have run.
  void run_until(Cycle end);

  std::uint64_t finished_groups() const { return finished_groups_; }
  bool done() const { return finished_groups_ == setup_.group_count(); }
  bool has_placed_all() const { return next_group_ == setup_.group_count(); }
  std::uint64_t unplaced_groups() const { return setup_.group_count() - next_group_; }
  // Whether it may yet place a group if no more waves end.
  bool may_place_more() const { return !has_placed_all() && (can_place() || !launch_.ended.empty()); }
  // In order of dispatch, for as long as none has finished.
  const std::deque<Workgroup>& groups() const { return groups_.all(); }
  Cycle last_wave_end() const { return last_wave_end_; }

 private:
  bool can_place() const;
  void place_group();
  void free_waves_ended_by(Cycle time);

  const LaunchContext& launch_;
  const WaveSetup& setup_;
  std::deque<ComputeUnit>& cus_;
  std::vector<CuAllocator> allocators_;
  GroupPlacer placer_;
  std::vector<isa::Placement> placements_;
  Pool<Wavefront> waves_;
  Pool<Workgroup> groups_;

  Cycle now_;
  Cycle last_wave_end_;
  int cus_with_room_;
  int resident_waves_ = 0;
  std::uint64_t next_group_ = 0;
  std::uint64_t finished_groups_ = 0;
};

}  // namespace gcnsim::sim
