#include <fmt/format.h>

#include "tools/text/text.h"
#include "tools/views/tables.h"
#include "tools/wording/phrases.h"

namespace gcnsim::tools {
namespace {

std::string launch_count(std::uint64_t launches) {
  return grouped(launches) + (launches == 1 ? " launch" : " launches");
}

std::string kernel_table(const std::vector<frontend::KernelTally>& kernels, const sim::Device& device, bool timed) {
  constexpr Table::Align kRight = Table::kRight;
  std::vector<Table::Column> columns{
      {"kernel"},          {"launches", kRight},   {timed ? "time" : "instructions", kRight},
      {"group", kRight},   {"VGPRs", kRight},      {"SGPRs", kRight},
      {"scratch", kRight}, {"waves/SIMD", kRight}, {"limited by"}};
  if (timed) columns.push_back({"main stall"});
  Table table(columns);
  for (const frontend::KernelTally& tally : kernels) {
    const auto& [name, shape] = tally.variant;
    const sim::Statistics& statistics = tally.statistics;
    const sim::Occupancy occupancy = sim::occupancy(device, shape.demand);
    std::vector<std::string> cells{name,
                                   grouped(tally.launches),
                                   timed ? duration(tally.seconds) : grouped(statistics.instructions),
                                   fmt::to_string(shape.demand.group_items),
                                   fmt::to_string(shape.vgprs),
                                   fmt::to_string(shape.sgprs),
                                   byte_size(shape.scratch_bytes),
                                   waves_per_simd(occupancy, device),
                                   std::string(limiter_label(occupancy.limiter))};
    if (timed) cells.push_back(statistics.wave_cycles != 0 ? main_stall_cell(statistics) : "");
    table.add(cells);
  }
  return table.text();
}

std::string kernel_remarks(const frontend::KernelTally& tally, const frontend::Budget& budget) {
  const auto& [name, shape] = tally.variant;
  std::string text;
  if (tally.faults != 0)
    text += fmt::format("{} of {} failed, the first with: {}\n", launch_count(tally.faults), name,
                        tally.first_fault.substr(0, tally.first_fault.find('\n')));
  for (const frontend::Note& note : kernel_notes(tally, budget)) text += note.text + '\n';
  return text;
}

std::string capture_remarks(const frontend::Summary& summary, const std::filesystem::path& folder) {
  std::string text = fmt::format("Captured {} in {}\n", launch_count(summary.saved()), folder.string());
  for (const auto& [what, launches] : summary.skipped())
    text += fmt::format("  Skipped {} of {}: {}\n", launch_count(launches), what.kernel, what.reason);
  return text;
}

}  // namespace

std::vector<frontend::Note> kernel_notes(const frontend::KernelTally& tally, const frontend::Budget& budget) {
  using enum frontend::Note::Kind;
  const auto& [name, shape] = tally.variant;
  std::vector<frontend::Note> notes;
  if (tally.overruns != 0)
    notes.push_back({kOverrun, fmt::format("{} of {} overran a buffer or LDS. The first overrun: {}",
                                           launch_count(tally.overruns), name, tally.first_overrun)});
  if (shape.vgprs > budget.vgprs.value_or(shape.vgprs) || shape.sgprs > budget.sgprs.value_or(shape.sgprs))
    notes.push_back({kBudget, fmt::format("The compiler did not keep {} to the budget.", name)});
  return notes;
}

std::string summary_text(const frontend::Summary& summary, const frontend::SessionSettings& settings) {
  const sim::Device& device = settings.device.device;
  const std::vector<frontend::KernelTally> kernels = summary.kernels();
  const bool timed = settings.run.mode != sim::Mode::kFunctional && !kernels.empty();
  std::string text = fmt::format("gcnsim: {} on {} ({}){}\n", launch_count(summary.launches()), device.name,
                                 device.target->name, timed ? " took " + duration(summary.seconds()) : "");
  if (!kernels.empty()) text += kernel_table(kernels, device, timed);
  std::uint64_t estimates = 0;
  for (const frontend::KernelTally& tally : kernels) {
    text += kernel_remarks(tally, settings.budget);
    estimates += tally.estimates;
  }
  if (estimates != 0)
    text +=
        fmt::format("Sampled {}: the times are estimates, and the results are incomplete.\n", launch_count(estimates));
  return settings.capture.folder.empty() ? text : text + capture_remarks(summary, settings.capture.folder);
}

}  // namespace gcnsim::tools
