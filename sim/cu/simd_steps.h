#pragma once

// The steps of nearly every instruction, which each of the SIMD's source files inlines.

#include <algorithm>

#include "sim/cu/simd.h"

namespace gcnsim::sim {

constexpr WaveSet wave_bit(int rank) { return WaveSet{1} << rank; }

inline void Simd::charge(Wavefront& wave, Stall reason, Cycle cycles, const isa::Instruction* awaited) {
  if (wave.launch->tallies != nullptr) [[unlikely]]
    tally(wave, reason, cycles, awaited);
  wave.launch->statistics.stalls[static_cast<std::size_t>(reason)] += cycles;
  wave.time += cycles;
}

inline void Simd::stall_until(Wavefront& wave, Stall reason, Cycle time) {
  if (time > wave.time) charge(wave, reason, turn_at_or_after(time) - wave.time);
}

inline void Simd::wait_for(Wavefront& wave, Completion completion) {
  if (completion.time <= wave.time) return;
  const Cycle cycles = turn_at_or_after(completion.time) - wave.time;
  const isa::Instruction* awaited = nullptr;
  if (wave.launch->tallies != nullptr) [[unlikely]] {
    const std::size_t access = wave.pending.instruction_of(completion);
    wave.launch->tallies[access].awaited[static_cast<std::size_t>(completion.reason)] += cycles;
    awaited = &wave.launch->instructions[access];
  }
  charge(wave, completion.reason, cycles, awaited);
}

template <unsigned kCapacity>
inline void Simd::count_access(Wavefront& wave, WaitCounter<kCapacity>& counter, Completion completion, Cycle now) {
  counter.add(completion, now);
  if (wave.launch->tallies != nullptr) [[unlikely]] {
    wave.pending.add(completion, index_of(wave), now);
  }
}

inline void Simd::begin(Wavefront& wave, Stall waited_for, Cycle now) {
  if (wave.executed_ahead == 0) wave.launch->run_ahead.execute(wave, now);
  --wave.executed_ahead;
  ++wave.launch->issued[index(wave.step->unit)];
  charge(wave, waited_for, now - wave.time);
  charge(wave, Stall::kIssue, wave.step->cycles);
}

inline void Simd::advance(Wavefront& wave, Cycle now, Cycle issued_at) {
  fetch_.refill(wave.buffer, wave.step->last_byte + 1, now, issued_at);
  ++wave.step;
}

// Advances the wave's time to the first turn in which it could issue to a unit. Returns false if that is not yet known,
// because it waits for the fetch arbiter or for L2.
inline bool Simd::prepare(Wavefront& wave, Cycle now) {
  const bool is_plain =
      wave.step->unit < Unit::kVectorMemory && fetch_.arrival(wave.buffer, wave.step->last_byte) <= wave.time;
  return is_plain || wait_and_retire(wave, now);
}

inline void Simd::enqueue(const Wavefront& wave, int rank, bool sleeps) {
  bound_for_[index(wave.step->unit)] |= wave_bit(rank);
  if (sleeps || wave.step->unit != Unit::kValu) others_due_ = std::min(others_due_, wave.time);
  if (sleeps) {
    asleep_ |= wave_bit(rank);
    wakes_at_[rank] = wave.time;
    next_wake_ = std::min(next_wake_, wave.time);
  }
}

}  // namespace gcnsim::sim
