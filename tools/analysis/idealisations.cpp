#include <algorithm>
#include <array>

#include "sim/arithmetic.h"
#include "sim/device/dies.h"
#include "tools/analysis/finding.h"
#include "tools/analysis/what_if.h"

namespace gcnsim::tools {
namespace {

using frontend::RunResult;
using sim::Device;

const sim::Parameter& parameter_named(std::string_view key) {
  return *std::ranges::find(sim::parameters(), key, &sim::Parameter::key);
}

void maximise(Device& device, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) parameter_named(key).set(device, parameter_named(key).most);
}

void minimise(Device& device, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) parameter_named(key).set(device, parameter_named(key).least);
}

// Multiplies the parameters by `factor`, within each one's allowed range.
void scale(Device& device, std::initializer_list<std::string_view> keys, double factor) {
  for (const std::string_view key : keys) {
    const sim::Parameter& parameter = parameter_named(key);
    parameter.set(device, std::clamp(parameter.get(device) * factor, parameter.least, parameter.most));
  }
}

// Doubles the parameters, and returns whether more of the launch's groups are then resident.
bool double_capacity(Device& device, const RunResult& run, std::initializer_list<std::string_view> keys) {
  scale(device, keys, 2);
  return run.groups > run.room_for_groups() &&
         sim::occupancy(device, run.demand).groups_on_device > run.occupancy.groups_on_device;
}

bool free_vector_alu(Device& device, const RunResult& run) {
  device.ideals.free_vector_alu = true;
  return run.statistics.counters.valu_instructions != 0;
}

bool free_matrix_unit(Device& device, const RunResult& run) {
  device.ideals.free_matrix_unit = true;
  return run.statistics.counters.matrix_instructions != 0;
}

bool free_agpr_spills(Device& device, const RunResult& run) {
  device.ideals.free_agpr_spills = true;
  return run.statistics.counters.agpr_spill_instructions != 0;
}

bool free_scalar_work(Device& device, const RunResult& /*run*/) {
  device.ideals.free_scalar_alu = true;
  minimise(device, {"salu.branch_cycles"});
  return true;
}

bool no_memory_latency(Device& device, const RunResult& /*run*/) {
  device.ideals.near_scalar_l2 = true;
  minimise(device, {"l1.latency", "l2.latency", "dram.latency_ns", "dram.write_latency_ns", "scalar_cache.latency",
                    "host_link.read_latency_ns", "l3.latency_ns", "tlb.miss_latency", "dram.refresh_ns"});
  return true;
}

bool endless_bandwidth(Device& device, const RunResult& /*run*/) {
  device.ideals.endless_l1 = true;
  maximise(device, {"dram.gb_per_s", "l2.bytes_per_cycle", "l1.requests", "vmem.coalesced_lanes",
                    "vmem.scattered_lanes", "host_link.gb_per_s", "l3.gb_per_s"});
  minimise(device, {"vmem.triple_passes", "vmem.strided_cycles", "l1.tag_banks", "l1.link_bytes"});
  return true;
}

bool no_bank_conflicts(Device& device, const RunResult& run) {
  device.ideals.no_bank_conflicts = true;
  return run.statistics.counters.lds_conflict_cycles != 0;
}

bool faster_lds(Device& device, const RunResult& run) {
  scale(device, {"lds.banks"}, 2);
  maximise(device, {"lds.port_bytes"});
  minimise(device, {"lds.latency"});
  return run.statistics.counters.lds_busy_cycles != 0;
}

bool perfect_fetch(Device& device, const RunResult& run) {
  device.ideals.free_fetch = true;
  return run.statistics.stall(sim::Stall::kFetch) != 0;
}

bool free_spills(Device& device, const RunResult& run) {
  device.ideals.free_scratch = true;
  return run.statistics.counters.scratch_instructions != 0;
}

bool free_barriers(Device& device, const RunResult& run) {
  device.ideals.free_barriers = true;
  return run.statistics.stall(sim::Stall::kBarrier) != 0;
}

bool no_sleep(Device& device, const RunResult& run) {
  minimise(device, {"salu.sleep_cycles"});
  return run.statistics.stall(sim::Stall::kSleep) != 0;
}

// Shrinks the device to `cus` CUs and their share of the bandwidth, so that a small grid fills it. This stands in for
// smaller groups, which cannot be made: what_if() scales the time back to the whole device.
void take_slice(Device& device, int cus) {
  const double share = share_of(cus, device.cus);
  scale(device, {"dram.gb_per_s", "l2.bytes_per_cycle", "l3.gb_per_s", "host_link.gb_per_s"}, share);
  const int slices = std::max(1, device.cus / cus * std::min(device.dies, cus) / sim::dies_in_use(device));
  scale(device, {"dispatch.group_cycles", "dispatch.wave_cycles"}, slices);
  device.cus = cus;
}

bool fill_device(Device& device, const RunResult& run) {
  if (!leaves_room(run)) return false;
  if (device.cus == 1) throw InputError("a device of one CU has no smaller part to fill");
  take_slice(device, static_cast<int>(sim::divide_up<std::uint64_t>(run.groups, run.occupancy.groups_per_cu)));
  return true;
}

bool even_out_work(Device& device, const RunResult& run) {
  constexpr int kFiner = 8;
  constexpr double kEven = 0.9;
  const bool can_slice = device.cus != 1 && run.groups >= run.room_for_groups();
  if (!can_slice && find_bottleneck(run, utilisation(run)).bottleneck == Bottleneck::kUnevenWork)
    throw InputError("this takes a grid that fills several CUs");
  if (!can_slice || sustained_share(run) > kEven) return false;
  take_slice(device, sim::divide_up(device.cus, kFiner));
  // Shrinks L2 too, or the fewer resident groups would each have more of it.
  device.l2_slice_kib = sim::divide_up(device.l2_slice_kib, kFiner);
  device.l3_mib = sim::divide_up(device.l3_mib, kFiner);
  return true;
}

bool instant_dispatch(Device& device, const RunResult& /*run*/) {
  minimise(device, {"dispatch.group_cycles", "dispatch.wave_cycles"});
  // The latency stays above zero: it is also the length of the simulator's time windows, and short ones are slow.
  constexpr int kShortLatency = 16;
  device.dispatch_latency = std::min(device.dispatch_latency, kShortLatency);
  return true;
}

bool no_launch_overhead(Device& device, const RunResult& run) {
  minimise(device, {"launch_overhead_us"});
  return run.device.launch_overhead_us != 0;
}

bool twice_the_registers(Device& device, const RunResult& run) {
  return double_capacity(device, run, {"simd.vgprs", "simd.sgprs"});
}

bool twice_the_lds(Device& device, const RunResult& run) { return double_capacity(device, run, {"lds.kib"}); }

bool twice_the_slots(Device& device, const RunResult& run) {
  return double_capacity(device, run, {"simd.wave_slots", "cu.barriers", "dispatch.scratch_slots"});
}

}  // namespace

std::span<const Idealisation> idealisations() {
  using enum Bottleneck;
  constexpr bool kAddsWaves = true;
  static constexpr auto kIdealisations = std::to_array<Idealisation>({
      {"free_spills", "free spills", "Scratch accesses finish as they issue", kSpills, free_spills},
      {"perfect_icache", "a perfect instruction cache", "No wave waits for an instruction", kFetch, perfect_fetch},
      {"no_bank_conflicts", "no bank conflicts", "LDS serves any pattern at its best rate", kLds, no_bank_conflicts},
      {"endless_bandwidth", "endless bandwidth", "No queue for DRAM, L2, L1 or addresses", kBandwidth,
       endless_bandwidth},
      {"twice_the_registers", "twice the registers", "The same code, with room for more waves", kLatency,
       twice_the_registers, kAddsWaves},
      {"twice_the_lds", "twice the LDS", "The same code, with room for more groups", kLatency, twice_the_lds,
       kAddsWaves},
      {"twice_the_wave_slots", "twice the wave slots", "And twice the barriers and scratch slots", kLatency,
       twice_the_slots, kAddsWaves},
      {"no_memory_latency", "no memory latency", "Caches and DRAM answer at once, at the same rates", kLatency,
       no_memory_latency},
      {"free_vector_alu", "a free vector ALU", "Its instructions take no time", kAlu, free_vector_alu},
      {"free_matrix_unit", "a free matrix unit", "Its instructions take no time", kMatrix, free_matrix_unit,
       !kAddsWaves, isa::Feature::kMatrix},
      {kFreeAgprSpills, "free AGPR spills", "Spills to AGPRs and their reloads take no time", kAlu, free_agpr_spills,
       !kAddsWaves, isa::Feature::kMatrix},
      {"free_scalar_work", "free scalar work", "Scalar ALU instructions and jumps cost nothing", kScalar,
       free_scalar_work},
      {"faster_lds", "a faster LDS", "Twice the banks, wide ports and no latency", kLds, faster_lds},
      {"free_barriers", "free barriers", "No wave waits for its group", kBarrier, free_barriers},
      {"no_sleep", "no sleep", "s_sleep ends almost at once", kSleep, no_sleep},
      {"full_device", "a full device", "The same work, in enough groups to fill every CU", kTooFewGroups, fill_device},
      {"even_work", "even work", "The same work, in groups about 8 times shorter", kUnevenWork, even_out_work},
      {"instant_dispatch", "instant dispatch", "A group starts as soon as it has room", kDispatch, instant_dispatch},
      {"no_launch_overhead", "no launch overhead", "The launch itself costs nothing", kLaunchOverhead,
       no_launch_overhead},
  });
  return kIdealisations;
}

}  // namespace gcnsim::tools
