#pragma once

#include <array>
#include <vector>

#include "sim/cu/fetch_unit.h"
#include "sim/cu/issue_hooks.h"
#include "sim/cu/launch_context.h"
#include "sim/cu/lds_unit.h"
#include "sim/cu/matrix_unit.h"
#include "sim/cu/scalar_memory_unit.h"
#include "sim/cu/vector_memory_unit.h"
#include "sim/cu/wavefront.h"
#include "sim/policies/policy.h"

namespace gcnsim::sim {

// What a wave is charged with from its `time` until it next issues.
Stall open_stall(const Wavefront& wave);

// The units that the SIMDs of one CU share.
struct SharedUnits {
  SharedUnits(DeviceContext& device, int cu, FirstLevelCache& scalar_cache)
      : l2(device.l2, die_of(device.device, cu), device.l2_shards),
        scalar_memory(device.device, scalar_cache, l2),
        vector_memory(device.device, l2, device.observers),
        lds(device.device) {}

  L2Port l2;
  ScalarMemoryUnit scalar_memory;
  VectorMemoryUnit vector_memory;
  LdsUnit lds;
};

// A SIMD's queue of waves and its issue stage.
//
// Every unit can say at issue when it will be done. So after each instruction a wave knows the first turn in which it
// could issue again, and sleeps until then; nothing is polled. The exception is an access that goes to L2, whose end is
// known at the start of the next window. A wave that waits for one is parked until then.
class alignas(64) Simd {
 public:
  Simd(DeviceContext& device, int cu, int number, SharedUnits& units, FirstLevelCache& icache);

  // Adds a wave, which starts one dispatch latency after wave.allocated_at.
  void admit(Wavefront& wave);
  // Lets a wave go on from the barrier that it has issued.
  void release(Wavefront& wave, Cycle now, Cycle released_at);

  // At the start of a window, for what the vector memory unit has kept. The last is called after the others.
  void looked_up(const VectorMemoryUnit::Access& access);
  void finished(const VectorMemoryUnit::Access& access, Cycle done, Cycle now);
  void reopen_vector_memory(Cycle now);

  // Both run a CU's SIMDs up to the cycle before `end`, with the same outcome.
  static void run_skipping_idle_time(std::span<Simd> simds, Cycle end);
  static void run_every_cycle(std::span<Simd> simds, Cycle begin, Cycle end);

  // Brings into the host's cache the oldest wave that waits for the vector memory unit.
  void prefetch_wave() const;

  std::span<Wavefront* const> waves() const { return waves_; }

 private:
  static constexpr std::size_t kArbitratedUnits = index(Unit::kSync);

  // Arbitration. A wave is identified by its rank in age, which is its bit in every WaveSet.
  void take_turn(Cycle now);
  void take_valu_turn(Cycle now);
  void plan_next_turn(Cycle now);
  void wake(Cycle now);
  template <Unit kUnit>
  void arbitrate(WaveSet& awake, Cycle now);
  WaveSet highest_priority(WaveSet ready) const;
  WaveSet hold_for_matrix_unit(WaveSet ready);
  int rank_of(const Wavefront& wave) const;
  void enqueue(const Wavefront& wave, int rank, bool sleeps);
  void remove(int rank);

  // Calls to the scheduling policy. It must pick from `ready`, and can hold a load back only for a limited time.
  int ask_policy(WaveSet ready, Unit unit, Cycle now);
  WaveSet hold_loads(WaveSet ready, Cycle now);

  // Issuing an instruction.
  void begin(Wavefront& wave, Stall waited_for, Cycle now);
  void run_hooks(Wavefront& wave, Cycle now);
  bool prepare(Wavefront& wave, Cycle now);
  bool wait_and_retire(Wavefront& wave, Cycle now);
  static bool park_if_unanswered(Wavefront& wave, Completion completion);
  void arbitrate_fetch(Cycle now);
  void retire_in_buffer(Wavefront& wave, Cycle now);
  void issue_matrix(Wavefront& wave, Cycle now);
  static void count_agpr_spill(const Wavefront& wave);
  void issue_scalar_memory(Wavefront& wave, Cycle now);
  static VectorMemoryUnit::Kind kind_of_access(const Wavefront& wave);
  Service hand_to_vector_memory(Wavefront& wave, AccessRecord record, Cycle now);
  void issue_vector_memory(Wavefront& wave, Cycle now);
  void issue_lds(Wavefront& wave, Cycle now);
  void follow_branch(Wavefront& wave, Cycle now);
  void advance(Wavefront& wave, Cycle now, Cycle issued_at);

  // Waves starting and ending.
  std::uint8_t lowest_free_slot() const;
  void synchronise(WaveSet waves, Cycle now);
  void depart(Wavefront& wave);
  void release_barrier_if_full(Workgroup& group, Cycle now);
  void wake_later(Wavefront& wave, Cycle now);

  static void tally(Wavefront& wave, Stall reason, Cycle cycles, const isa::Instruction* awaited);
  void charge(Wavefront& wave, Stall reason, Cycle cycles, const isa::Instruction* awaited = nullptr);
  void stall_until(Wavefront& wave, Stall reason, Cycle time);
  void wait_for(Wavefront& wave, Completion completion);
  template <unsigned kCapacity>
  void count_access(Wavefront& wave, WaitCounter<kCapacity>& counter, Completion completion, Cycle now);
  Cycle turn_at_or_after(Cycle time) const { return time + ((number_ - time) & (turn_ - 1)); }
  static std::size_t index_of(const Wavefront& wave) { return wave.step - wave.launch->steps; }
  static const isa::Instruction& instruction_of(const Wavefront& wave) {
    return wave.launch->instructions[index_of(wave)];
  }

  Cycle next_turn_ = kNever;  // the earliest in which anything could issue
  Cycle others_due_ = 0;      // before this, nothing can happen but that an awake wave issues to the VALU
  Cycle next_wake_ = kNever;
  WaveSet asleep_ = 0;
  std::array<WaveSet, kUnits> bound_for_{};  // by the unit of the next instruction; none at a barrier
  std::array<Cycle, kArbitratedUnits> unit_free_at_{};
  MatrixUnit matrix_;
  std::vector<Wavefront*> waves_;  // oldest first, as are the next two
  std::vector<Cycle> wakes_at_;
  std::vector<std::uint64_t> numbers_;
  bool has_priorities_ = false;
  bool asks_policy_;  // false while the oldest ready wave is sure to win

  int number_;
  int turn_;  // cycles from one turn to the next
  isa::WaitCounts counter_limits_;
  Departures& departures_;
  const Device& device_;
  SharedUnits& units_;
  IssueHooks hooks_;
  Chosen<SchedulingPolicy> policy_;
  FetchUnit fetch_;
  BoundedQueue lds_queue_;
};

}  // namespace gcnsim::sim
