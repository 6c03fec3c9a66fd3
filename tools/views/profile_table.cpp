#include <fmt/format.h>

#include <algorithm>

#include "tools/text/text.h"
#include "tools/views/observations.h"
#include "tools/views/tables.h"

namespace gcnsim::tools {
namespace {

constexpr std::string_view kProfileColumns = "{:>11} {:>6} {:12} {:>6} {:>5} ";

// A share of the profile's cycles. Zero is left blank, so that what matters stands out.
std::string share_cell(sim::Cycle cycles, const Profile& profile) {
  if (cycles == 0) return {};
  return fmt::format("{:.1f}%", 100 * static_cast<double>(cycles) / static_cast<double>(profile.total.wave_cycles()));
}

std::string cost_columns(const Costs& costs, const Profile& profile) {
  const auto largest = std::ranges::max_element(costs.stalls) - costs.stalls.begin();
  const bool mostly_stalls = static_cast<sim::Stall>(largest) != sim::Stall::kIssue;
  const std::optional<double> lanes = costs.mean_active_lanes();
  return fmt::format(kProfileColumns, grouped(costs.count), share_cell(costs.wave_cycles(), profile),
                     mostly_stalls ? sim::stall_reasons()[largest].label : "", share_cell(costs.caused_wait, profile),
                     lanes ? fmt::format("{:.3g}", *lanes) : "");
}

std::string remarks_on(const ProfiledInstruction& instruction) {
  const Costs& costs = instruction.costs;
  const auto each = [&](std::uint64_t sum, std::string_view noun) {
    return fmt::format("{:.4g} {}{}", static_cast<double>(sum) / static_cast<double>(costs.count), noun,
                       sum == costs.count ? "" : "s");
  };
  std::vector<std::string> remarks;
  if (instruction.origin != Origin::kKernel) remarks.emplace_back(describe(instruction.origin).label);
  if (costs.cache_lines != 0) remarks.push_back(each(costs.cache_lines, "line"));
  if (costs.lds_conflict_cycles != 0) remarks.push_back(each(costs.lds_conflict_cycles, "conflict cycle"));
  return fmt::format("{}", fmt::join(remarks, ", "));
}

// Empty for a kernel that has neither spills nor private memory.
std::string origins_table(const Profile& profile) {
  if (profile.costs_of(Origin::kKernel).count == profile.total.count) return {};
  Table table({{"code"}, {"executed", Table::kRight}, {"time, with the waits it caused", Table::kRight}});
  for (const OriginName& name : kOriginNames) {
    const Costs costs = profile.costs_of(name.origin);
    if (costs.count == 0) continue;
    table.add({std::string(name.label), grouped(costs.count), share_cell(costs.blamed_cycles(), profile)});
  }
  return table.text() + '\n';
}

}  // namespace

std::string profile_text(const Profile& profile) {
  const std::string legend = fmt::format(
      "Profile of {}{}. 'time' is the share of them that waves spent at an instruction, and 'stall' the "
      "main reason, unless it was issuing. 'caused' is the share that they waited elsewhere for this access. "
      "Lanes, cache lines and LDS conflict cycles are means. VGPRs and SGPRs are those live; * marks a peak.",
      counted(profile.total.wave_cycles(), "wave-cycle"), profile.is_sample ? ", estimated by sampling" : "");
  const Annotations annotations{
      .heading = fmt::format(kProfileColumns, "count", "time", "stall", "caused", "lanes") + " instruction",
      .columns = [&](std::uint32_t offset) { return cost_columns(profile.at(offset)->costs, profile); },
      .remark = [&](std::uint32_t offset) { return remarks_on(*profile.at(offset)); }};
  return paragraph(legend) + '\n' + origins_table(profile) + annotated_code_text(profile.listing, annotations);
}

}  // namespace gcnsim::tools
