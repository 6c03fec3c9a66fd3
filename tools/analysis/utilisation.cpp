#include "tools/analysis/utilisation.h"

#include <algorithm>

#include "isa/lanes.h"
#include "sim/arithmetic.h"
#include "sim/device/dies.h"
#include "sim/memory/host_link.h"

namespace gcnsim::tools {
namespace {

// Each resource's utilisation, from the cycles that the whole device would need if only that resource took time.
std::vector<ResourceUse> resource_uses(const sim::Statistics& statistics, const sim::Device& device, int cus) {
  const sim::Counters& counters = statistics.counters;
  const int simds = cus * device.cu_simds;
  const int lds_ports = cus * sim::divide_up(device.cu_simds, 2);
  const double l2_lines_per_cycle = device.l2_slices * device.l2_bytes_per_cycle / device.line_bytes;
  const double l3_lines_per_cycle = device.l3_gb_per_s * 1e3 / device.clock_mhz / device.line_bytes;
  const double dram_bytes_per_cycle = device.dram_gb_per_s * 1e3 / device.clock_mhz;
  const auto use = [&](Resource resource, std::string_view key, std::string_view label, double cycles) {
    // A sampled run's estimates can overshoot a little.
    return ResourceUse{resource, key, label, std::min(1.0, share_of(cycles, statistics.cycles))};
  };
  using enum Resource;
  return {
      use(kVectorAlu, "vector_alu", "vector ALU", share_of(counters.valu_busy_cycles, simds)),
      use(kMatrixUnit, "matrix", "matrix unit", share_of(counters.matrix_busy_cycles, simds)),
      use(kScalarUnit, "scalar", "scalar unit", share_of(counters.scalar_busy_cycles, simds)),
      use(kFetch, "fetch", "instruction fetch", share_of(counters.icache_hits + counters.icache_misses, cus)),
      use(kLds, "lds", "LDS",
          std::max(share_of(counters.lds_busy_cycles, cus), share_of(counters.lds_port_cycles, lds_ports))),
      use(kVectorMemory, "vector_memory", "address units and L1", share_of(counters.vmem_busy_cycles, cus)),
      use(kL2, "l2", "L2", share_of(counters.l2_passes, l2_lines_per_cycle)),
      use(kL3, "l3", "L3", share_of(counters.l3_passes, l3_lines_per_cycle)),
      use(kDram, "dram", "DRAM",
          share_of(counters.dram_read_bytes, dram_bytes_per_cycle * device.dram_efficiency) +
              share_of(counters.dram_write_bytes, dram_bytes_per_cycle * device.dram_write_efficiency)),
      use(kDispatcher, "dispatch", "dispatcher",
          share_of(
              std::max(counters.groups * device.dispatch_group_cycles, counters.waves * device.dispatch_wave_cycles),
              sim::dies_in_use(device))),
      use(kHostLink, "host_link", "host link", sim::HostLink::busy_cycles(device, counters)),
  };
}

std::vector<CacheUse> cache_uses(const sim::Counters& counters) {
  const auto rate = [](std::uint64_t hits, std::uint64_t misses) {
    return hits + misses == 0 ? std::nullopt : std::optional(share_of(hits, hits + misses));
  };
  return {{"l1", "L1", rate(counters.l1_hits, counters.l1_misses)},
          {"l2", "L2", rate(counters.l2_hits, counters.l2_misses)},
          {"scalar", "scalar", rate(counters.scalar_cache_hits, counters.scalar_cache_misses)},
          {"instruction", "instruction", rate(counters.icache_hits, counters.icache_misses)}};
}

Roofline roofline_of(const sim::Statistics& statistics, const sim::Device& device, int cus) {
  const sim::Counters& counters = statistics.counters;
  const double seconds = device.seconds(statistics.cycles);
  const sim::Cycle full_rate = sim::round_up(device.valu_full_rate, device.cu_simds);
  return {.operations_per_second = share_of(counters.valu_instructions * isa::kLanes, seconds),
          .peak_operations_per_second = cus * device.cu_simds * isa::kLanes / device.seconds(full_rate),
          .dram_bytes_per_second = share_of(counters.dram_read_bytes + counters.dram_write_bytes, seconds),
          .peak_dram_bytes_per_second = device.dram_gb_per_s * 1e9};
}

}  // namespace

std::optional<double> Roofline::intensity() const {
  if (dram_bytes_per_second == 0) return std::nullopt;
  return operations_per_second / dram_bytes_per_second;
}

const ResourceUse& Utilisation::busiest() const {
  return *std::ranges::max_element(resources, {}, &ResourceUse::share);
}

Utilisation utilisation(const frontend::RunResult& run) {
  return {.resources = resource_uses(run.statistics, run.device, run.cus()),
          .caches = cache_uses(run.statistics.counters),
          .roofline = roofline_of(run.statistics, run.device, run.cus())};
}

}  // namespace gcnsim::tools
