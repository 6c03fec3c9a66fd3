// How a SIMD issues to the scalar and vector memory units, and takes their answers.
#include <bit>
#include <utility>

#include "sim/cu/simd_steps.h"

namespace gcnsim::sim {
namespace {

constexpr Stall wait_reason(const AccessRecord& record) {
  return record.scratch ? Stall::kScratchWait : Stall::kMemoryWait;
}

}  // namespace

[[gnu::noinline, gnu::flatten]] void Simd::issue_scalar_memory(Wavefront& wave, Cycle now) {
  ScalarMemoryUnit& unit = units_.scalar_memory;
  const isa::Cost cost = wave.step->cost;
  Cycle done = 0;
  if (cost == isa::Cost::kClock) {
    done = unit.read_clock(now);
  } else if (cost == isa::Cost::kScalarCache) {
    done = unit.invalidate(now);
  } else {
    const auto record = wave.trace.take<AccessRecord>();
    done = unit.access(cost, record, wave.trace, now, wave.launch->counters());
  }
  count_access(wave, wave.lgkm, {done, Stall::kScalarWait}, now);
}

VectorMemoryUnit::Kind Simd::kind_of_access(const Wavefront& wave) {
  using enum VectorMemoryUnit::Kind;
  const isa::Cost cost = wave.step->cost;
  if (cost != isa::Cost::kVectorCache) [[likely]]
    return cost == isa::Cost::kVectorLoad ? kLoad : cost == isa::Cost::kVectorStore ? kStore : kAtomic;
  const isa::Instruction& instruction = instruction_of(wave);
  // A group shares one L1, so an invalidation for no wider a scope leaves it alone.
  const bool has_scopes = wave.launch->job.launch.program->target().has(isa::Feature::kCdna3);
  const bool is_for_group = has_scopes && instruction.memory.scope < isa::Scope::kDevice;
  return instruction.opcode->has(isa::Trait::kL2Only) || is_for_group ? kOtherControl : kInvalidation;
}

inline Service Simd::hand_to_vector_memory(Wavefront& wave, AccessRecord record, Cycle now) {
  const bool is_free = record.scratch && device_.ideals.free_scratch;
  if (is_free) [[unlikely]] {
    wave.trace.skip(std::exchange(record.lines, 0));
    if (!wave.vm.has_unanswered()) return {now, now};
  }
  VectorMemoryUnit& unit = units_.vector_memory;
  VectorMemoryUnit::Access& access = unit.next_access();
  access.wave = &wave;
  access.counters = &wave.launch->counters();
  access.issued_at = now;
  access.record = record;
  access.instruction = static_cast<std::uint32_t>(index_of(wave));
  access.simd = static_cast<std::uint8_t>(number_);
  access.kind = is_free ? VectorMemoryUnit::Kind::kFree : kind_of_access(wave);
  if (unit.l1().policies().are_in_use()) [[unlikely]]
    access.requester = {wave.id.number, instruction_of(wave).offset, record.lines};
  std::optional<VectorMemoryUnit::Access> for_policy;
  if (asks_policy_) [[unlikely]]
    for_policy = access;
  const Service service = unit.issue(wave.trace);
  if (for_policy && !unit.is_behind()) looked_up(*for_policy);
  return service;
}

[[gnu::noinline, gnu::flatten]] void Simd::issue_vector_memory(Wavefront& wave, Cycle now) {
  Counters& counters = wave.launch->counters();
  const auto record = wave.step->cost == isa::Cost::kVectorCache ? AccessRecord{} : wave.trace.take<AccessRecord>();
  if (record.scratch) {
    ++counters.scratch_instructions;
    counters.scratch_lines += record.lines;
  }
  const auto [start, done] = hand_to_vector_memory(wave, record, now);
  if (done == kUnanswered) {
    wave.vm.add_unanswered(wait_reason(record), now);
  } else {
    count_access(wave, wave.vm, {done, wait_reason(record)}, now);
  }
  unit_free_at_[index(Unit::kVectorMemory)] = units_.vector_memory.room_at(number_);
  if (record.bank_cycles != 0) {
    count_access(wave, wave.lgkm,
                 {units_.lds.access(number_, wave.step->cycles, record, now, counters).done, Stall::kLdsWait}, now);
  } else if (wave.step->flat) {
    // FLAT also counts in lgkmcnt, until the LDS has found that no lane addresses it.
    count_access(wave, wave.lgkm, {(start == kUnanswered ? now : start) + device_.lds_latency, Stall::kMemoryWait},
                 now);
  }
}

void Simd::looked_up(const VectorMemoryUnit::Access& access) {
  if (!asks_policy_ || access.kind != VectorMemoryUnit::Kind::kLoad) return;
  std::vector<Line>& missed = units_.vector_memory.missed();
  if (!access.record.bypasses_cache && !access.wave->is_ending)
    policy_.ask(&access.counters->declared, &SchedulingPolicy::loaded,
                LoadOutcome{rank_of(*access.wave), access.issued_at, access.record.lines, missed});
  missed.clear();
}

void Simd::finished(const VectorMemoryUnit::Access& access, Cycle done, Cycle now) {
  Wavefront& wave = *access.wave;
  const Completion completion{done, wait_reason(access.record)};
  wave.vm.settle(completion);
  if (wave.launch->tallies != nullptr) [[unlikely]]
    wave.pending.add(completion, access.instruction, std::min(now, wave.time));
  if (wave.parked_on) {
    wave.parked_on.reset();
    wake_later(wave, now);
  } else if (wave.is_ending && !wave.vm.has_unanswered()) {
    --departures_.ending_waves;
    depart(wave);
  }
}

void Simd::reopen_vector_memory(Cycle now) {
  Cycle& free_at = unit_free_at_[index(Unit::kVectorMemory)];
  if (free_at != kUnanswered) return;
  free_at = units_.vector_memory.room_at(number_);
  others_due_ = std::min(others_due_, free_at);
  next_turn_ = std::min(next_turn_, turn_at_or_after(std::max(free_at, now)));
}

void Simd::prefetch_wave() const {
  const WaveSet waiting = bound_for_[index(Unit::kVectorMemory)];
  if (waiting == 0) return;
  const Wavefront& wave = *waves_[std::countr_zero(waiting)];
  __builtin_prefetch(&wave.buffer);
  __builtin_prefetch(&wave.vm);
  wave.trace.prefetch();
}

}  // namespace gcnsim::sim
