#include "sim/cu/simd.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "sim/cu/simd_steps.h"

namespace gcnsim::sim {
namespace {

constexpr Stall busy_reason(Unit unit) {
  switch (unit) {
    case Unit::kValu:
      return Stall::kValuBusy;
    case Unit::kVectorMemory:
      return Stall::kMemoryBusy;
    case Unit::kLds:
      return Stall::kLdsBusy;
    default:
      return Stall::kScalarBusy;
  }
}

}  // namespace

Stall open_stall(const Wavefront& wave) {
  if (wave.buffer.is_awaited) return Stall::kFetch;
  if (wave.parked_on) return *wave.parked_on;
  return wave.step->unit == Unit::kSync ? Stall::kBarrier : busy_reason(wave.step->unit);
}

Simd::Simd(DeviceContext& device, int cu, int number, SharedUnits& units, FirstLevelCache& icache)
    : asks_policy_(device.device.scheduler != kOldestFirst),
      number_(number),
      turn_(device.device.cu_simds),
      counter_limits_(isa::wait_counts(-1, device.device.target->generation)),
      departures_(device.departures_of(cu)),
      device_(device.device),
      units_(units),
      hooks_(device),
      policy_(device_.scheduler, device_),
      fetch_(device_, icache, units.l2),
      lds_queue_(device_.lds_queue) {
  if (asks_policy_) units.vector_memory.list_misses();
}

[[gnu::noinline]] void Simd::tally(Wavefront& wave, Stall reason, Cycle cycles, const isa::Instruction* awaited) {
  LaunchContext& launch = *wave.launch;
  launch.tallies[index_of(wave)].stalls[static_cast<std::size_t>(reason)] += cycles;
  if (wave.is_watched && cycles != 0)
    launch.observer->charged({wave.id, instruction_of(wave), reason, wave.time, cycles, awaited});
}

// Issuing an instruction

[[gnu::noinline]] void Simd::run_hooks(Wavefront& wave, Cycle now) {
  const auto [conflict, latency] = hooks_.issued(wave, now);
  if (wave.step->unit == Unit::kValu) unit_free_at_[index(Unit::kValu)] += conflict;
  stall_until(wave, Stall::kRegisterFile, wave.time + conflict + latency);
}

inline bool Simd::park_if_unanswered(Wavefront& wave, Completion completion) {
  if (completion.time < kUnanswered) return false;
  wave.parked_on = completion.reason;
  return true;
}

[[gnu::flatten, gnu::noinline]] bool Simd::wait_and_retire(Wavefront& wave, Cycle now) {
  for (;;) {
    if (const Cycle arrival = fetch_.arrival(wave.buffer, wave.step->last_byte); arrival > wave.time) {
      wave.buffer.is_awaited = arrival >= InstructionBuffer::kUnfetched;
      if (wave.buffer.is_awaited) return false;
      stall_until(wave, Stall::kFetch, arrival);
    }
    if (wave.step->unit < Unit::kVectorMemory) [[likely]]
      return true;
    if (wave.step->unit != Unit::kBuffer) break;
    if (wave.step->cost == isa::Cost::kWait) {
      const isa::WaitCounts counts = isa::wait_counts(instruction_of(wave).immediate, device_.target->generation);
      if (park_if_unanswered(wave, wave.vm.at_most(counts.vm))) return false;
      wait_for(wave, wave.vm.at_most(counts.vm));
      wait_for(wave, wave.lgkm.at_most(counts.lgkm));
    }
    retire_in_buffer(wave, now);
  }
  wave.trace.prefetch();
  // A counter at its limit blocks the next access.
  if (wave.step->unit == Unit::kVectorMemory) {
    const Cycle room_at = wave.vm.at_most(counter_limits_.vm - 1).time;
    if (park_if_unanswered(wave, {room_at, Stall::kMemoryBusy})) return false;
    stall_until(wave, Stall::kMemoryBusy, room_at);
  } else if (wave.step->unit == Unit::kLds) {
    stall_until(wave, Stall::kLdsBusy, wave.lgkm.at_most(counter_limits_.lgkm - 1).time);
  }
  return true;
}

[[gnu::noinline]] void Simd::arbitrate_fetch(Cycle now) {
  Wavefront* wave = fetch_.arbitrate(waves_, now);
  if (wave == nullptr || !std::exchange(wave->buffer.is_awaited, false)) return;
  if (prepare(*wave, now)) enqueue(*wave, rank_of(*wave), true);
}

// Retires waits and the like. They need no unit, so their effect is known without waiting for their turn.
void Simd::retire_in_buffer(Wavefront& wave, Cycle now) {
  const std::int32_t& immediate = instruction_of(wave).immediate;
  const Cycle issued_at = wave.time;
  begin(wave, Stall::kIssue, issued_at);
  if (hooks_.are_in_use()) [[unlikely]]
    run_hooks(wave, issued_at);
  switch (wave.step->cost) {
    case isa::Cost::kNop:
      charge(wave, issued_at < wave.matrix_result_at ? Stall::kMatrixBusy : Stall::kSleep,
             Cycle{immediate & 15} * turn_);
      break;
    case isa::Cost::kSleep:
      stall_until(wave, Stall::kSleep, wave.time + Cycle{immediate & 127} * device_.salu_sleep_cycles);
      break;
    case isa::Cost::kPriority:
      wave.priority = static_cast<std::int8_t>(immediate & 3);
      has_priorities_ = asks_policy_ = true;
      break;
    default:
      break;
  }
  advance(wave, now, issued_at);
}

[[gnu::noinline]] void Simd::issue_matrix(Wavefront& wave, Cycle now) {
  constexpr Cycle kTurnsToWriteBack = 4;  // the longest rule asks for three wait states beyond the passes
  const isa::MatrixProduct& product = instruction_of(wave).opcode->matrix;
  matrix_.start(device_, product, now);
  wave.matrix_result_at = matrix_.free_at() + kTurnsToWriteBack * turn_;
  Counters& counters = wave.launch->counters();
  ++counters.matrix_instructions;
  counters.matrix_busy_cycles += matrix_.free_at() - now;
  counters.matrix_multiply_adds += product.multiply_adds();
}

[[gnu::noinline]] void Simd::count_agpr_spill(const Wavefront& wave) {
  ++wave.launch->counters().agpr_spill_instructions;
  wave.launch->counters().agpr_spill_cycles += wave.step->cycles;
}

void Simd::issue_lds(Wavefront& wave, Cycle now) {
  const int port_cycles = wave.step->cycles - wave.step->rounding;
  const Service service =
      units_.lds.access(number_, port_cycles, wave.trace.take<AccessRecord>(), now, wave.launch->counters());
  count_access(wave, wave.lgkm, {service.done, Stall::kLdsWait}, now);
  lds_queue_.push(service.start);
  unit_free_at_[index(Unit::kLds)] = lds_queue_.room_at();
}

void Simd::follow_branch(Wavefront& wave, Cycle now) {
  const std::int64_t distance = wave.trace.take<JumpRecord>().distance;
  if (distance == 1) {
    advance(wave, now, now);
    return;
  }
  const Cycle resumes_at = now + device_.salu_branch_cycles;
  stall_until(wave, Stall::kBranch, resumes_at);
  wave.step += distance;
  const std::uint32_t target = wave.step == wave.launch->steps ? 0 : wave.step[-1].last_byte + 1;
  fetch_.redirect(wave.buffer, target, now, std::max(now, resumes_at - device_.icache_latency));
}

// Arbitration

inline void Simd::wake(Cycle now) {
  Cycle next_wake = kNever;
  WaveSet asleep = 0;
  for (WaveSet waves = asleep_; waves != 0; waves &= waves - 1) {
    const int rank = std::countr_zero(waves);
    const bool sleeps_on = wakes_at_[rank] > now;
    asleep |= static_cast<WaveSet>(sleeps_on) << rank;
    next_wake = std::min(next_wake, sleeps_on ? wakes_at_[rank] : kNever);
  }
  asleep_ = asleep;
  next_wake_ = next_wake;
}

WaveSet Simd::highest_priority(WaveSet ready) const {
  WaveSet first = 0;
  for (int highest = std::numeric_limits<int>::min(); ready != 0; ready &= ready - 1) {
    const int rank = std::countr_zero(ready);
    // As in the ISA manuals' s_setprio: the dispatcher's priority and the wave's own are added.
    const int priority = static_cast<int>(waves_[rank]->launch->job.options.priority) + waves_[rank]->priority;
    if (priority > highest) first = 0;
    highest = std::max(highest, priority);
    if (priority == highest) first |= wave_bit(rank);
  }
  return first;
}

// Puts the waves that the busy matrix unit holds up to sleep, and returns those that are still ready.
[[gnu::noinline]] WaveSet Simd::hold_for_matrix_unit(WaveSet ready) {
  for (WaveSet waves = ready; waves != 0; waves &= waves - 1) {
    const int rank = std::countr_zero(waves);
    Wavefront& wave = *waves_[rank];
    if (wave.step->cost != isa::Cost::kMatrix && !matrix_.holds_vector_alu()) continue;
    stall_until(wave, Stall::kMatrixBusy, matrix_.free_at());
    enqueue(wave, rank, true);
    ready &= ~wave_bit(rank);
  }
  return ready;
}

int Simd::rank_of(const Wavefront& wave) const {
  return static_cast<int>(std::ranges::find(waves_, &wave) - waves_.begin());
}

template <Unit kUnit>
inline void Simd::arbitrate(WaveSet& awake, Cycle now) {
  WaveSet ready = bound_for_[index(kUnit)] & awake;
  if (ready == 0 || unit_free_at_[index(kUnit)] > now) return;
  if (kUnit == Unit::kValu && matrix_.free_at() > now) [[unlikely]] {
    ready = hold_for_matrix_unit(ready);
    if (ready == 0) return;
  }
  int rank = std::countr_zero(ready);
  if (asks_policy_) [[unlikely]] {
    if constexpr (kUnit == Unit::kVectorMemory) ready = hold_loads(ready, now);
    if (ready == 0) return;
    rank = ask_policy(ready, kUnit, now);
    if (kUnit == Unit::kVectorMemory && waves_[rank]->step->cost == isa::Cost::kVectorLoad) waves_[rank]->held = 0;
  }
  awake &= ~wave_bit(rank);
  bound_for_[index(kUnit)] &= ~wave_bit(rank);

  Wavefront& wave = *waves_[rank];
  begin(wave, busy_reason(kUnit), now);
  if constexpr (kUnit == Unit::kValu) {
    unit_free_at_[index(kUnit)] = wave.time;
    wave.launch->counters().valu_busy_cycles += wave.step->cycles;
    if (wave.step->cost >= isa::Cost::kAgprMove) [[unlikely]] {
      if (wave.step->cost == isa::Cost::kMatrix) issue_matrix(wave, now);
      if (wave.step->spills_to_agpr) count_agpr_spill(wave);
    }
  } else if constexpr (kUnit == Unit::kScalar) {
    unit_free_at_[index(kUnit)] = wave.time;
    wave.launch->counters().scalar_busy_cycles += wave.step->cycles;
    if (wave.step->cost > isa::Cost::kScalarSlow) issue_scalar_memory(wave, now);
  } else if constexpr (kUnit == Unit::kVectorMemory) {
    issue_vector_memory(wave, now);
  } else if constexpr (kUnit == Unit::kLds) {
    issue_lds(wave, now);
  }
  if (hooks_.are_in_use()) [[unlikely]] {
    run_hooks(wave, now);
  } else if constexpr (kUnit != Unit::kScalar && kUnit != Unit::kBranch) {
    count_register_traffic(*wave.step, wave.launch->counters());
  }
  if constexpr (kUnit == Unit::kBranch) {
    follow_branch(wave, now);
  } else {
    advance(wave, now, now);
  }
  if (!prepare(wave, now)) return;
  // It need not sleep through cycles in which it could not have the VALU anyway.
  const bool stays_on_valu = kUnit == Unit::kValu && wave.step->unit == kUnit;
  enqueue(wave, rank, wave.time > (stays_on_valu ? unit_free_at_[index(kUnit)] : now + turn_));
}

inline void Simd::plan_next_turn(Cycle now) {
  const bool awaits_valu = (bound_for_[index(Unit::kValu)] & ~asleep_) != 0;
  const Cycle next = std::min(others_due_, awaits_valu ? unit_free_at_[index(Unit::kValu)] : kUnanswered);
  next_turn_ = turn_at_or_after(std::max(next, now + 1));
}

[[gnu::flatten, gnu::noinline]] void Simd::take_turn(Cycle now) {
  if (now >= next_wake_) wake(now);
  WaveSet awake = ~asleep_;
  arbitrate<Unit::kValu>(awake, now);
  arbitrate<Unit::kScalar>(awake, now);
  arbitrate<Unit::kBranch>(awake, now);
  arbitrate<Unit::kVectorMemory>(awake, now);
  arbitrate<Unit::kLds>(awake, now);
  if (const WaveSet ready = bound_for_[index(Unit::kSync)] & awake; ready != 0) synchronise(ready, now);

  Cycle due = kUnanswered;
  if (fetch_.has_arbiter()) [[unlikely]] {
    arbitrate_fetch(now);
    due = std::min(due, fetch_.next_request(waves_));
  }
  due = std::min(due, (bound_for_[index(Unit::kSync)] & ~asleep_) != 0 ? now : next_wake_);
  for (std::size_t unit = index(Unit::kValu) + 1; unit < kArbitratedUnits; ++unit) {
    const Cycle never_if_idle = Cycle{(bound_for_[unit] & ~asleep_) == 0} * kUnanswered;
    due = std::min(due, unit_free_at_[unit] | never_if_idle);
  }
  others_due_ = due;
  plan_next_turn(now);
}

// The commonest turn by far.
inline void Simd::take_valu_turn(Cycle now) {
  WaveSet awake = ~asleep_;
  arbitrate<Unit::kValu>(awake, now);
  plan_next_turn(now);
}

[[gnu::flatten]] void Simd::run_skipping_idle_time(std::span<Simd> simds, Cycle end) {
  const auto with_turn = [simds](Cycle now) -> Simd& { return simds[now & (simds.size() - 1)]; };
  for (;;) {
    Cycle now = kNever;
    for (const Simd& simd : simds) now = std::min(now, simd.next_turn_);
    if (now >= end) return;
    do {
      Simd& simd = with_turn(now);
      now < simd.others_due_ && !simd.fetch_.has_arbiter() ? simd.take_valu_turn(now) : simd.take_turn(now);
      ++now;
    } while (with_turn(now).next_turn_ == now && now < end);
  }
}

void Simd::run_every_cycle(std::span<Simd> simds, Cycle begin, Cycle end) {
  for (Cycle now = begin; now < end; ++now) simds[now & (simds.size() - 1)].take_turn(now);
}

// Calls to the scheduling policy

[[gnu::noinline]] int Simd::ask_policy(WaveSet ready, Unit unit, Cycle now) {
  if (has_priorities_) ready = highest_priority(ready);
  DeclaredCounts& counts = waves_[std::countr_zero(ready)]->launch->counters().declared;
  const int rank = policy_.ask(&counts, &SchedulingPolicy::pick, Candidates{ready, unit, now, numbers_});
  if (rank < 0 || rank >= std::ssize(waves_) || (ready & wave_bit(rank)) == 0)
    policy_.refuse(fmt::format("picked wave {}, which is not ready; the ready set was {:#b}", rank, ready));
  return rank;
}

// Lets the policy delay vector loads, and returns the waves that are still ready.
[[gnu::noinline]] WaveSet Simd::hold_loads(WaveSet ready, Cycle now) {
  for (WaveSet waves = ready; waves != 0; waves &= waves - 1) {
    const int rank = std::countr_zero(waves);
    Wavefront& wave = *waves_[rank];
    const Cycle allowed = device_.policy_hold_limit - wave.held;
    if (wave.step->cost != isa::Cost::kVectorLoad || allowed <= 0) continue;
    const Cycle hold =
        std::min(allowed, policy_.ask(&wave.launch->counters().declared, &SchedulingPolicy::hold_load, rank, now));
    if (hold <= 0) continue;
    stall_until(wave, Stall::kMemoryBusy, now);
    stall_until(wave, Stall::kThrottled, now + hold);
    wave.held += wave.time - now;
    enqueue(wave, rank, true);
    ready &= ~wave_bit(rank);
  }
  return ready;
}

}  // namespace gcnsim::sim
