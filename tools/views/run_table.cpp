#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tools/views/phrases.h"
#include "tools/views/tables.h"
#include "tools/views/text.h"

namespace gcnsim::tools {
namespace {

constexpr int kBarWidth = 20;

void add_timing_rows(Table& table, const frontend::RunResult& run) {
  const sim::Counters& counters = run.statistics.counters;
  const double cu_cycles = static_cast<double>(run.statistics.cycles) * run.device.cus;
  const double dram_gb_per_s = static_cast<double>(counters.dram_read_bytes + counters.dram_write_bytes) /
                               run.device.seconds(run.statistics.cycles) / 1e9;
  const auto hit_rate = [](std::uint64_t hits, std::uint64_t misses) { return percent(hits, hits + misses); };

  table.add({"Achieved", fmt::format("{:.1f} waves per CU on average", run.achieved_waves_per_cu())});
  table.add(
      {"Busy", fmt::format("vector ALU {}, vector memory {}, LDS {}, DRAM {} ({:.0f} GB/s)",
                           percent(counters.valu_busy_cycles, cu_cycles * run.device.cu_simds),
                           percent(counters.vmem_busy_cycles, cu_cycles), percent(counters.lds_busy_cycles, cu_cycles),
                           percent(dram_gb_per_s, run.device.dram_gb_per_s), dram_gb_per_s)});
  table.add({"Cache hits",
             fmt::format("L1 {}, L2 {}, scalar {}, instruction {}", hit_rate(counters.l1_hits, counters.l1_misses),
                         hit_rate(counters.l2_hits, counters.l2_misses),
                         hit_rate(counters.scalar_cache_hits, counters.scalar_cache_misses),
                         hit_rate(counters.icache_hits, counters.icache_misses))});
}

std::string summary_table(const frontend::RunResult& run) {
  const frontend::Kernel& kernel = run.build.kernel;
  const bool timed = run.mode != sim::Mode::kFunctional;
  Table table({{}, {}});
  table.add(
      {"Time", timed ? fmt::format("{}: {} cycles at {:g} MHz, and {:g} us to launch", duration(run.seconds()),
                                   grouped(run.statistics.cycles), run.device.clock_mhz, run.device.launch_overhead_us)
                     : "not measured in functional mode"});
  table.add({"Work", fmt::format("{} in {}", counted(run.statistics.instructions, "wavefront instruction"),
                                 counted(run.statistics.counters.waves, "wave"))});
  table.add({"Registers", fmt::format("{} ({} allocated), {} ({} allocated)", counted(kernel.vgprs, "VGPR"),
                                      run.footprint.vgprs, counted(kernel.sgprs, "SGPR"), run.footprint.sgprs)});
  table.add({"Memory", fmt::format("{} of LDS per group, {} of scratch per work-item, {} of code",
                                   byte_size(run.demand.lds_bytes), byte_size(kernel.scratch_bytes),
                                   byte_size(kernel.code_bytes))});
  table.add({"Occupancy", occupancy_summary(run.occupancy, run.device)});
  if (timed) add_timing_rows(table, run);
  const std::string partial = fmt::format(", of only {} of {} groups", run.completed_groups(), grouped(run.groups));
  table.add({"Output hash", run.output_hash + (run.has_complete_output() ? "" : partial)});
  return table.text();
}

// Largest first, without the reasons that round to nothing.
std::string stalls_table(const sim::Statistics& statistics) {
  std::vector reasons(sim::stall_reasons().begin(), sim::stall_reasons().end());
  std::ranges::stable_sort(reasons, std::greater(), [&](const auto& reason) { return statistics.stall(reason.stall); });
  Table table({{}, {"", Table::kRight}, {}, {}});
  for (const sim::StallReason& reason : reasons) {
    const double share =
        static_cast<double>(statistics.stall(reason.stall)) / static_cast<double>(statistics.wave_cycles);
    if (share < 0.0005) break;
    table.add({std::string(reason.label), fmt::format("{:.1f}%", 100 * share),
               std::string(std::lround(share * kBarWidth), '#'), std::string(reason.meaning)});
  }
  return table.text("  ");
}

}  // namespace

std::string run_text(const frontend::RunResult& run) {
  std::string text = paragraph(launch_heading(run)) + '\n' + summary_table(run);
  if (run.mode == sim::Mode::kFunctional) return text;
  if (const std::string sampling = sampling_sentence(run); !sampling.empty()) text += '\n' + paragraph(sampling);
  text += "\nWhere the waves' time went:\n" + stalls_table(run.statistics);
  if (const std::string warning = small_grid_warning(run); !warning.empty()) text += '\n' + paragraph(warning);
  return text;
}

std::string counters_text(const sim::Counters& counters) {
  Table table({{"counter"}, {"value", Table::kRight}, {"meaning"}});
  for (const sim::Counter& counter : sim::counters()) {
    table.add({std::string(counter.key), grouped(counters.*counter.field), std::string(counter.meaning)});
  }
  return table.text();
}

}  // namespace gcnsim::tools
