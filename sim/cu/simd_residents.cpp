// How waves join a SIMD, meet at barriers, and leave.
#include <bit>

#include "sim/cu/free_barrier.h"
#include "sim/cu/simd_steps.h"

namespace gcnsim::sim {

void Simd::admit(Wavefront& wave) {
  const Cycle starts_at = wave.allocated_at + device_.dispatch_latency;
  const isa::Instruction& first = *wave.context.wave.next;
  LaunchContext& launch = *wave.launch;
  wave.simd = this;
  wave.step = &launch.steps[&first - launch.instructions];
  wave.time = wave.allocated_at;
  if (wave.priority != 0 || launch.job.options.priority != Priority::kNormal) has_priorities_ = asks_policy_ = true;
  wave.barriers_issued = wave.barriers_executed = 0;
  wave.matrix_result_at = 0;
  wave.held = 0;
  wave.is_ending = false;
  wave.buffer.prefetches = wave.buffer.is_awaited = false;
  wave.buffer.code_address = launch.code_address;
  wave.buffer.counters = &launch.counters();
  wave.lgkm.clear();
  wave.context.wave.placement.slot = lowest_free_slot();
  waves_.push_back(&wave);
  wakes_at_.push_back(0);
  numbers_.push_back(wave.id.number);
  policy_.ask(&launch.counters().declared, &SchedulingPolicy::arrived);
  hooks_.arrived(wave);
  if (launch.observer != nullptr) {
    wave.is_watched = launch.observer->watches(wave.id.cu);
    wave.pending.clear();
    launch.observer->arrived({wave.id, wave.context.group, wave.context.index_in_group,
                              wave.context.wave.placement.slot, wave.allocated_at});
  }
  stall_until(wave, Stall::kLaunch, starts_at);
  fetch_.redirect(wave.buffer, first.offset, wave.allocated_at, wave.time);
  wake_later(wave, wave.allocated_at);
}

std::uint8_t Simd::lowest_free_slot() const {
  std::uint64_t taken = 0;
  for (const Wavefront* wave : waves_) taken |= std::uint64_t{1} << wave->context.wave.placement.slot;
  return static_cast<std::uint8_t>(std::countr_one(taken));
}

// Wakes a wave that becomes runnable outside its own SIMD's turn.
void Simd::wake_later(Wavefront& wave, Cycle now) {
  if (prepare(wave, now)) {
    enqueue(wave, rank_of(wave), true);
    next_turn_ = std::min(next_turn_, wave.time);
  }
  if (const Cycle request = fetch_.has_arbiter() ? fetch_.asked_at(wave.buffer) : kNever; request != kNever)
    next_turn_ = std::min(next_turn_, turn_at_or_after(std::max(request, now)));
}

[[gnu::noinline]] void Simd::synchronise(WaveSet waves, Cycle now) {
  bound_for_[index(Unit::kSync)] &= ~waves;
  // Youngest first, so that removing a wave leaves the ranks of the rest as they are.
  while (waves != 0) {
    const int rank = static_cast<int>(std::bit_width(waves)) - 1;
    waves &= ~wave_bit(rank);
    Wavefront& wave = *waves_[rank];
    begin(wave, Stall::kIssue, now);
    if (hooks_.are_in_use()) [[unlikely]]
      run_hooks(wave, now);
    if (wave.step->cost == isa::Cost::kBarrier) {
      wave.group->at_barrier.push_back(&wave);
      if (device_.ideals.free_barriers) arrive_at_free_barrier(wave);
    } else if (wave.step->cost == isa::Cost::kGlobalSync) {
      wave.launch->at_global_sync.push_back(&wave);
    } else {
      std::erase(wave.group->running, &wave);
      remove(rank);
      wave.is_ending = true;
      wave.vm.has_unanswered() ? void(++departures_.ending_waves) : depart(wave);
    }
    release_barrier_if_full(*wave.group, now);
  }
}

void Simd::depart(Wavefront& wave) {
  wait_for(wave, wave.vm.at_most(0));
  wait_for(wave, wave.lgkm.at_most(0));
  departures_.releases.push_back({wave.time, wave.id.number, Release::kEverything, &wave});
}

void Simd::release(Wavefront& wave, Cycle now, Cycle released_at) {
  stall_until(wave, Stall::kBarrier, released_at);
  advance(wave, now, now);
  wake_later(wave, now);
}

void Simd::release_barrier_if_full(Workgroup& group, Cycle now) {
  if (device_.ideals.free_barriers) [[unlikely]] {
    std::erase_if(group.at_barrier, [&](Wavefront* wave) {
      const bool is_clear = clear_free_barrier(*wave, wave->launch->run_ahead, now);
      if (is_clear) wave->simd->release(*wave, now, now + 1);
      return is_clear;
    });
  } else if (group.at_barrier.size() == group.running.size()) {
    for (Wavefront* wave : group.at_barrier) wave->simd->release(*wave, now, now + device_.cu_barrier_cycles);
    group.at_barrier.clear();
  }
}

void Simd::remove(int rank) {
  policy_.ask(&waves_[rank]->launch->counters().declared, &SchedulingPolicy::departed, rank);
  const WaveSet older = wave_bit(rank) - 1;
  const auto close_gap = [&](WaveSet& waves) { waves = (waves & older) | (waves >> 1 & ~older); };
  close_gap(asleep_);
  std::ranges::for_each(bound_for_, close_gap);
  waves_.erase(waves_.begin() + rank);
  wakes_at_.erase(wakes_at_.begin() + rank);
  numbers_.erase(numbers_.begin() + rank);
}

}  // namespace gcnsim::sim
