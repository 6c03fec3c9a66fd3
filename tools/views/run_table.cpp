#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <sstream>

#include "tools/analysis/utilisation.h"
#include "tools/text/text.h"
#include "tools/views/source_files.h"
#include "tools/views/tables.h"
#include "tools/views/team_report.h"
#include "tools/wording/diagnosis_text.h"
#include "tools/wording/phrases.h"

namespace gcnsim::tools {
namespace {

constexpr int kBarWidth = 20;
constexpr std::size_t kHotLines = 5;
constexpr double kLeastHotShare = 0.01;

std::string share_text(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string bar(double share) {
  std::string marks(std::lround(share * kBarWidth), '#');
  return marks;
}

// For a table that ends in text of any length.
std::string clipped_text(const Table& table) {
  constexpr std::string_view kCut = "...";
  std::istringstream lines(table.text("  "));
  std::string text;
  for (std::string line; std::getline(lines, line); text += line + '\n') {
    if (line.size() <= kProseWidth) continue;
    std::size_t end = kProseWidth - kCut.size();
    while ((line[end] & 0xc0) == 0x80) --end;  // not within a UTF-8 character
    line.replace(end, std::string::npos, kCut);
  }
  return text;
}

std::string summary_table(const frontend::RunResult& run) {
  const frontend::Kernel& kernel = run.build.kernel;
  const bool timed = run.mode != sim::Mode::kFunctional;
  Table table({{}, {}, {}});  // so each value is a remark, which wraps
  table.add(
      {"Time", timed ? fmt::format("{}: {} cycles at {:g} MHz, and {:g} us to launch", duration(run.seconds()),
                                   grouped(run.statistics.cycles), run.device.clock_mhz, run.device.launch_overhead_us)
                     : "not measured in functional mode"});
  table.add({"Work", fmt::format("{} in {}", counted(run.statistics.instructions, "wavefront instruction"),
                                 counted(run.statistics.counters.waves, "wave"))});
  table.add({"Registers", fmt::format("{} ({} allocated), {} ({} allocated)", vector_registers(kernel),
                                      run.footprint.vgprs, counted(kernel.sgprs, "SGPR"), run.footprint.sgprs)});
  table.add({"Memory", fmt::format("{} of LDS per group, {} of scratch per work-item, {} of code",
                                   byte_size(run.demand.lds_bytes), byte_size(kernel.scratch_bytes),
                                   byte_size(kernel.code_bytes))});
  table.add({"Occupancy", occupancy_summary(run.occupancy, run.device)});
  if (timed) table.add({"Achieved", fmt::format("{:.1f} waves per CU on average", run.achieved_waves_per_cu())});
  const std::string partial = fmt::format(", of only {} of {} groups", run.completed_groups(), grouped(run.groups));
  table.add({"Output hash", run.output_hash + (run.has_complete_output() ? "" : partial)});
  return table.text();
}

std::string remark_on(Resource resource, const frontend::RunResult& run, const Roofline& roofline) {
  const sim::Counters& counters = run.statistics.counters;
  if (resource == Resource::kDram) {
    return fmt::format("{:.0f} GB/s of a nominal {:g}", roofline.dram_bytes_per_second / 1e9, run.device.dram_gb_per_s);
  }
  if (resource == Resource::kMatrixUnit) {
    constexpr double kTera = 1e12;
    return fmt::format("{:.4g} trillion operations a second",
                       share_of(2 * counters.matrix_multiply_adds, run.device.seconds(run.statistics.cycles)) / kTera);
  }
  if (resource == Resource::kVectorAlu && counters.agpr_spill_cycles != 0) {
    return fmt::format("spills to AGPRs are {} of its work",
                       percent(counters.agpr_spill_cycles, counters.valu_busy_cycles));
  }
  if (resource == Resource::kLds && counters.lds_conflict_cycles != 0) {
    return fmt::format("conflicts are {} of the banks' work",
                       percent(counters.lds_conflict_cycles, counters.lds_busy_cycles));
  }
  return {};
}

std::string units_text(const frontend::RunResult& run) {
  const Utilisation use = utilisation(run);
  Table table({{}, {"", Table::kRight}, {}, {}});
  for (const ResourceUse& unit : use.resources) {
    if (!unit.is_worth_showing()) continue;
    table.add({std::string(unit.label), share_text(unit.share), bar(unit.share),
               remark_on(unit.resource, run, use.roofline)});
  }
  std::vector<std::string> hits;
  for (const CacheUse& cache : use.caches) {
    if (cache.hit_rate) hits.push_back(fmt::format("{} {}", cache.label, percent(*cache.hit_rate, 1)));
  }
  return fmt::format("Each unit's use, of its peak:\n{}\nCache hits: {}\n", table.text("  "), fmt::join(hits, ", "));
}

// Largest first, without the reasons that round to nothing.
std::string stalls_table(const sim::Statistics& statistics) {
  std::vector reasons(sim::stall_reasons().begin(), sim::stall_reasons().end());
  std::ranges::stable_sort(reasons, std::greater(), [&](const auto& reason) { return statistics.stall(reason.stall); });
  Table table({{}, {"", Table::kRight}, {}, {}});
  for (const sim::StallReason& reason : reasons) {
    const double share = stall_share(statistics, reason.stall);
    if (share < 0.0005) break;
    table.add({std::string(reason.label), share_text(share), bar(share), std::string(reason.meaning)});
  }
  return table.text("  ");
}

std::string hot_lines_text(const Profile& profile) {
  SourceFiles files;
  Table table({{"line"}, {"time", Table::kRight}, {"mostly"}, {"source"}});
  const sim::Cycle total = profile.total.wave_cycles();
  for (const ProfiledLine& line : profile.lines | std::views::take(kHotLines)) {
    const sim::Cycle cycles = line.costs.blamed_cycles();
    if (share_of(cycles, total) < kLeastHotShare) break;
    const auto reason = std::ranges::max_element(line.blamed) - line.blamed.begin();
    table.add({line.source ? place(*line.source) : "(no line)", share_text(share_of(cycles, total)),
               std::string(2 * line.spill_cycles > cycles ? "spill code" : sim::stall_reasons()[reason].label),
               std::string(line.source ? files.text_of(*line.source) : "")});
  }
  std::string text = "The hottest lines, with each wait counted at the access that caused it:\n" + clipped_text(table);
  sim::Cycle spills = 0;
  for (const ProfiledLine& line : profile.lines) spills += line.spill_cycles;
  if (spills != 0) {
    text +=
        fmt::format("  Spill code, which the compiler added, takes {} in all.\n", share_text(share_of(spills, total)));
  }
  return text;
}

}  // namespace

std::string run_text(const frontend::RunResult& run, const Profile* profile, const Experiments& experiments) {
  if (!run.launches.empty()) {
    std::string text = article_text({.title = launch_heading(run), .blocks = team_blocks(run)});
    for (const frontend::RunResult& launch : run.launches)
      text += '\n' + run_text(launch, &launch == run.launches.data() ? profile : nullptr, {});
    return text;
  }
  std::string summary = paragraph(launch_heading(run)) + '\n' + summary_table(run);
  if (run.mode == sim::Mode::kFunctional) return summary;

  const DiagnosisText diagnosis = diagnosis_text(run, experiments);
  std::string text =
      paragraph(diagnosis.headline + ' ' + diagnosis.evidence) + paragraph(diagnosis.advice_and_commands());
  text += '\n' + summary;
  if (const std::string sampling = sampling_sentence(run); !sampling.empty()) text += '\n' + paragraph(sampling);
  const std::string warning = small_grid_warning(run);
  if (!warning.empty() && diagnosis.bottleneck != Bottleneck::kTooFewGroups) text += '\n' + paragraph(warning);
  text += '\n' + units_text(run) + "\nWhere the waves' time went:\n" + stalls_table(run.statistics);
  const auto has_source = [](const ProfiledLine& line) { return line.source.has_value(); };
  if (profile != nullptr && std::ranges::any_of(profile->lines, has_source)) text += '\n' + hot_lines_text(*profile);
  return text;
}

std::string what_if_text(const std::vector<WhatIf>& outcomes) {
  Table table({{"with"}, {"time", Table::kRight}, {"speed-up", Table::kRight}, {}});
  std::vector<std::string> unmet;
  bool same_output = true;
  for (const WhatIf& outcome : outcomes) {
    const std::string label(outcome.ideal->label);
    same_output &= outcome.same_output;
    if (!outcome.applies) {
      unmet.push_back(label);
    } else if (!outcome.failure.empty()) {
      table.add({label, "not measured: " + first_line(outcome.failure)});
    } else {
      table.add({label, duration(outcome.seconds), fmt::format("{:.2f}x", outcome.speed_up),
                 std::string(outcome.ideal->meaning)});
    }
  }
  std::string text = "What if one limit were lifted:\n" + clipped_text(table);
  if (!unmet.empty()) text += "  " + paragraph(fmt::format("Nothing would change with {}.", listed(unmet)), 2);
  if (!same_output) text += "  The kernel's output depends on timing, so a rerun may have done other work.\n";
  return text;
}

std::string counters_text(const frontend::RunResult& run) {
  const std::span<const frontend::RunResult> launches = run.launches.empty() ? std::span(&run, 1) : run.launches;
  std::vector<Table::Column> columns{{"counter"}};
  for (std::size_t launch = 0; launch < launches.size(); ++launch)
    columns.push_back({launches.size() == 1 ? "value" : launch_letter(launch), Table::kRight});
  columns.push_back({"meaning"});
  Table table(columns);
  for (const sim::Counter& counter : sim::counters()) {
    std::vector cells{std::string(counter.key)};
    for (const frontend::RunResult& launch : launches) cells.push_back(grouped(counter.in(launch.statistics.counters)));
    cells.emplace_back(counter.meaning);
    table.add(cells);
  }
  return table.text();
}

}  // namespace gcnsim::tools
