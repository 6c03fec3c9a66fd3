#include "tools/views/team_report.h"

#include <fmt/core.h>

#include "tools/analysis/utilisation.h"
#include "tools/wording/phrases.h"

namespace gcnsim::tools {
namespace {

std::string gain_sentence(const frontend::RunResult& run) {
  double in_turn = 0;
  for (const frontend::RunResult& launch : run.launches) {
    if (!launch.alone)
      return fmt::format("Together, the launches take {}. Kernel '{}' cannot finish alone.", duration(run.seconds()),
                         launch.build.kernel.name);
    in_turn += launch.alone->seconds();
  }
  return fmt::format("Together, the launches take {}, against {} one after the other: a speed-up of {:.2f}.",
                     duration(run.seconds()), duration(in_turn), in_turn / run.seconds());
}

std::string fragmentation_sentence(const frontend::RunResult& run) {
  constexpr double kLeastShare = 0.01;
  for (const frontend::RunResult& launch : run.launches) {
    const double share =
        share_of(launch.statistics.counters.fragmented_cycles, launch.statistics.cycles * launch.cus());
    if (share < kLeastShare) continue;
    return fmt::format(
        " For {} of its time on a CU, kernel '{}' waited for registers or LDS that were free, but not in one piece.",
        percent(share, 1), launch.build.kernel.name);
  }
  return {};
}

}  // namespace

std::vector<Article::Block> team_blocks(const frontend::RunResult& run) {
  using enum Table::Align;
  Article::Table table{{{""},
                        {"kernel"},
                        {"VGPRs", kRight},
                        {"waves/CU", kRight},
                        {"time", kRight},
                        {"alone", kRight},
                        {"slowdown", kRight},
                        {"main stall"}}};
  for (const frontend::RunResult& launch : run.launches) {
    table.rows.push_back({launch_letter(table.rows.size()), launch.build.kernel.name,
                          std::to_string(launch.footprint.vgprs), fmt::format("{:.1f}", launch.achieved_waves_per_cu()),
                          duration(launch.seconds()), launch.alone ? duration(launch.alone->seconds()) : "-",
                          launch.alone ? fmt::format("{:.2f}x", launch.slowdown().value()) : "-",
                          main_stall_cell(launch.statistics)});
  }
  return {Article::Paragraph{gain_sentence(run) + fragmentation_sentence(run)}, std::move(table)};
}

}  // namespace gcnsim::tools
