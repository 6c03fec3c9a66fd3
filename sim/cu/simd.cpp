#include "sim/cu/simd.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "sim/cu/free_barrier.h"

namespace gcnsim::sim {
namespace {

constexpr WaveSet wave_bit(int rank) { return WaveSet{1} << rank; }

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

constexpr Stall wait_reason(const AccessRecord& record) {
  return record.scratch ? Stall::kScratchWait : Stall::kMemoryWait;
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

// Charging cycles to stall reasons

[[gnu::noinline]] void Simd::tally(Wavefront& wave, Stall reason, Cycle cycles, const isa::Instruction* awaited) {
  LaunchContext& launch = *wave.launch;
  launch.tallies[index_of(wave)].stalls[static_cast<std::size_t>(reason)] += cycles;
  if (wave.is_watched && cycles != 0)
    launch.observer->charged({wave.id, instruction_of(wave), reason, wave.time, cycles, awaited});
}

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

// Issuing an instruction

inline void Simd::begin(Wavefront& wave, Stall waited_for, Cycle now) {
  if (wave.executed_ahead == 0) wave.launch->run_ahead.execute(wave, now);
  --wave.executed_ahead;
  ++wave.launch->issued[index(wave.step->unit)];
  charge(wave, waited_for, now - wave.time);
  charge(wave, Stall::kIssue, wave.step->cycles);
}

[[gnu::noinline]] void Simd::run_hooks(Wavefront& wave, Cycle now) {
  const auto [conflict, latency] = hooks_.issued(wave, now);
  if (wave.step->unit == Unit::kValu) unit_free_at_[index(Unit::kValu)] += conflict;
  stall_until(wave, Stall::kRegisterFile, wave.time + conflict + latency);
}

inline void Simd::advance(Wavefront& wave, Cycle now, Cycle issued_at) {
  fetch_.refill(wave.buffer, wave.step->last_byte + 1, now, issued_at);
  ++wave.step;
}

inline bool Simd::park_if_unknown(Wavefront& wave, Completion completion) {
  if (completion.time < kUnanswered) return false;
  wave.parked_on = Stall{completion.reason};
  return true;
}

// Advances the wave's time to the first turn in which it could issue to a unit. Returns false if that is not yet known,
// because it waits for the fetch arbiter or for L2.
inline bool Simd::prepare(Wavefront& wave, Cycle now) {
  const bool is_plain =
      wave.step->unit < Unit::kVectorMemory && fetch_.arrival(wave.buffer, wave.step->last_byte) <= wave.time;
  return is_plain || wait_and_retire(wave, now);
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
      if (park_if_unknown(wave, wave.vm.at_most(counts.vm))) return false;
      wait_for(wave, wave.vm.at_most(counts.vm));
      wait_for(wave, wave.lgkm.at_most(counts.lgkm));
    }
    retire_in_buffer(wave, now);
  }
  wave.trace.prefetch();
  // A counter at its limit blocks the next access.
  if (wave.step->unit == Unit::kVectorMemory) {
    const Cycle room_at = wave.vm.at_most(counter_limits_.vm - 1).time;
    if (park_if_unknown(wave, {room_at, Stall::kMemoryBusy})) return false;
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

[[gnu::noinline]] void Simd::issue_scalar_memory(Wavefront& wave, Cycle now) {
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

[[gnu::noinline]] void Simd::issue_vector_memory(Wavefront& wave, Cycle now) {
  VectorMemoryUnit& unit = units_.vector_memory;
  Counters& counters = wave.launch->counters();
  const auto record = wave.step->cost == isa::Cost::kVectorCache ? AccessRecord{} : wave.trace.take<AccessRecord>();
  VectorMemoryUnit::Access access{&wave,
                                  &counters,
                                  now,
                                  record,
                                  static_cast<std::uint32_t>(index_of(wave)),
                                  static_cast<std::uint8_t>(number_),
                                  kind_of_access(wave)};
  if (unit.l1().policies().are_in_use()) [[unlikely]]
    access.requester = {wave.id.number, instruction_of(wave).offset, record.lines};
  if (record.scratch) {
    ++counters.scratch_instructions;
    counters.scratch_lines += record.lines;
  }
  const bool is_free = record.scratch && device_.ideals.free_scratch;
  if (is_free) [[unlikely]] {
    wave.trace.skip(std::exchange(access.record.lines, 0));
    access.kind = VectorMemoryUnit::Kind::kFree;
  }
  const auto [start, done] = is_free && !wave.vm.has_unknown() ? Service{now, now} : unit.issue(access, wave.trace);
  if (done == kUnanswered) {
    wave.vm.add_unknown(wait_reason(record), now);
  } else {
    count_access(wave, wave.vm, {done, wait_reason(record)}, now);
  }
  if (asks_policy_ && !unit.is_behind()) [[unlikely]]
    looked_up(access);
  unit_free_at_[index(Unit::kVectorMemory)] = unit.room_at(number_);
  if (record.bank_cycles != 0) {
    count_access(wave, wave.lgkm,
                 {units_.lds.access(number_, wave.step->cycles, record, now, counters).done, Stall::kLdsWait}, now);
  } else if (wave.step->flat) {
    // FLAT also counts in lgkmcnt, until the LDS has found that no lane addresses it.
    count_access(wave, wave.lgkm, {(start == kUnanswered ? now : start) + device_.lds_latency, Stall::kMemoryWait},
                 now);
  }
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

inline void Simd::enqueue(const Wavefront& wave, int rank, bool sleeps) {
  bound_for_[index(wave.step->unit)] |= wave_bit(rank);
  if (sleeps || wave.step->unit != Unit::kValu) others_due_ = std::min(others_due_, wave.time);
  if (sleeps) {
    asleep_ |= wave_bit(rank);
    wakes_at_[rank] = wave.time;
    next_wake_ = std::min(next_wake_, wave.time);
  }
}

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

void Simd::prefetch_waves() const {
  for (WaveSet waiting = bound_for_[index(Unit::kVectorMemory)]; waiting != 0; waiting &= waiting - 1) {
    const Wavefront& wave = *waves_[std::countr_zero(waiting)];
    __builtin_prefetch(&wave.buffer);
    __builtin_prefetch(&wave.vm);
    wave.trace.prefetch();
  }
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

void Simd::looked_up(const VectorMemoryUnit::Access& access) {
  if (!asks_policy_ || access.kind != VectorMemoryUnit::Kind::kLoad) return;
  std::vector<Line>& missed = units_.vector_memory.missed();
  if (!access.record.bypasses_cache && !access.wave->is_ending)
    policy_.ask(&access.counters->declared, &SchedulingPolicy::loaded,
                LoadOutcome{rank_of(*access.wave), access.issued_at, access.record.lines, missed});
  missed.clear();
}

// Answers from L2

void Simd::finished(const VectorMemoryUnit::Access& access, Cycle done, Cycle now) {
  Wavefront& wave = *access.wave;
  const Completion completion{done, wait_reason(access.record)};
  wave.vm.settle(completion);
  if (wave.launch->tallies != nullptr) [[unlikely]]
    wave.pending.add(completion, access.instruction, std::min(now, wave.time));
  if (wave.parked_on) {
    wave.parked_on.reset();
    wake_later(wave, now);
  } else if (wave.is_ending && !wave.vm.has_unknown()) {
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

// Waves starting and ending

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
      wave.vm.has_unknown() ? void(++departures_.ending_waves) : depart(wave);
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
