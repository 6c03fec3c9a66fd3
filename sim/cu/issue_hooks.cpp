#include "sim/cu/issue_hooks.h"

#include <fmt/format.h>

#include <algorithm>

namespace gcnsim::sim {

IssueHooks::IssueHooks(DeviceContext& device)
    : device_(device),
      register_file_(device.device.register_file, device.device),
      releases_early_(device.allocation != nullptr &&
                      device.allocation->ask(nullptr, &AllocationPolicy::releases_early)),
      are_in_use_(register_file_ || releases_early_ || device.observers.any()) {}

void IssueHooks::arrived(const Wavefront& wave) const {
  if (!register_file_) return;
  register_file_.ask(&wave.launch->counters().declared, &RegisterFilePolicy::arrived, wave.context.wave.placement.slot);
}

IssueHooks::Delay IssueHooks::issued(Wavefront& wave, Cycle now) const {
  LaunchContext& launch = *wave.launch;
  const isa::Instruction& instruction = launch.instructions[wave.step - launch.steps];
  if (device_.observers.any()) {
    const IssueEvent event{launch.job.launch.names.kernel,
                           wave.id,
                           now,
                           wave.step->unit,
                           instruction.offset,
                           instruction.opcode->on(instruction.generation).mnemonic};
    device_.observers.tell(&EventObserver::issued, event, launch.counters());
  }
  if (releases_early_) release_registers(wave, instruction, now);
  if (wave.step->unit > Unit::kLds || wave.step->vgpr_reads + wave.step->vgpr_writes == 0) return {};
  if (register_file_) return access_registers(wave, instruction, now);
  count_register_traffic(*wave.step, launch.counters());
  return {};
}

IssueHooks::Delay IssueHooks::access_registers(const Wavefront& wave, const isa::Instruction& instruction,
                                               Cycle now) const {
  const RegisterFacts::Facts& facts = wave.launch->registers.of(instruction);
  Counters& counters = wave.launch->counters();
  const Operands operands{wave.context.wave.placement.slot,
                          wave.step->unit,
                          now,
                          wave.step->cycles,
                          facts.reads,
                          facts.writes,
                          facts.last_reads};
  const auto [file_reads, file_writes, cache_reads, cache_writes, conflict, latency] =
      register_file_.ask(&counters.declared, &RegisterFilePolicy::access, operands);
  if (std::min({file_reads, file_writes, cache_reads, cache_writes}) < 0 ||
      std::cmp_less(Cycle{file_reads} + cache_reads, facts.reads.size()) ||
      std::cmp_less(Cycle{file_writes} + cache_writes, facts.writes.size())) {
    register_file_.refuse(fmt::format("counted {}+{} reads and {}+{} writes, for an instruction that makes {} and {}",
                                      file_reads, cache_reads, file_writes, cache_writes, facts.reads.size(),
                                      facts.writes.size()));
  }
  const int limit = device_.device.policy_hold_limit;
  if (std::min(conflict, latency) < 0 || std::max(conflict, latency) > limit)
    register_file_.refuse(
        fmt::format("held a wave for {} and {} cycles; policy.hold_limit is {}", conflict, latency, limit));
  counters.vgpr_file_reads += file_reads;
  counters.vgpr_file_writes += file_writes;
  counters.vgpr_cache_reads += cache_reads;
  counters.vgpr_cache_writes += cache_writes;
  counters.vgpr_conflict_cycles += conflict;
  return {conflict, latency};
}

void IssueHooks::release_registers(Wavefront& wave, const isa::Instruction& instruction, Cycle now) const {
  LaunchContext& launch = *wave.launch;
  const RegisterFacts::Facts& facts = launch.registers.of(instruction);
  const int held = wave.held_vgprs;
  const RegisterNeed need{.wave = wave.id.number,
                          .now = now,
                          .ends = instruction.cost == isa::Cost::kEnd,
                          .allocated = launch.job.setup.footprint().vgprs,
                          .held = held,
                          .live = std::min(facts.live, held),
                          .needed = std::min(facts.needed, held)};
  const int kept = device_.allocation->ask(&launch.counters().declared, &AllocationPolicy::keep, need);
  if (kept < need.needed || kept > held)
    device_.allocation->refuse(
        fmt::format("kept {} VGPRs for a wave that holds {} and needs {}", kept, held, need.needed));
  // At its end a wave gives back everything, once its last stores have read their data.
  const int freed = need.ends ? 0 : held - round_up(std::max(kept, 1), device_.device.simd_vgpr_granule);
  if (freed == 0) return;
  wave.held_vgprs -= freed;
  launch.counters().vgprs_released += freed;
  device_.departures_of(wave.id.cu).releases.push_back({now, wave.id.number, freed, &wave});
}

}  // namespace gcnsim::sim
