#include "tools/views/study_report.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tools/results/documents.h"
#include "tools/text/text.h"

namespace gcnsim::tools {
namespace {

std::string axis_row(const std::vector<std::string>& values) {
  constexpr std::size_t kMostShown = 6;
  if (values.size() <= kMostShown) return fmt::to_string(fmt::join(values, "  "));
  return fmt::format("{}  ...  {}", fmt::join(std::span(values).first(kMostShown - 2), "  "), values.back());
}

std::string axes_table(const Study& study) {
  Table table({{}, {.align = Table::kRight}, {}});
  std::vector<std::string> names;
  for (const StudyLaunch& launch : study.launches) names.push_back(launch.name);
  table.add({"launch", grouped(names.size()), axis_row(names)});
  for (const Axis& axis : study.axes) table.add({axis.key, grouped(axis.values.size()), axis_row(axis.values)});
  return table.text("  ");
}

}  // namespace

std::string study_text(const Study& study, const StudySummary& summary) {
  const std::string points =
      (summary.shard ? fmt::format("Shard {}: ", summary.shard->text()) : "") + counted(summary.tally.points, "point");
  if (summary.is_dry_run) {
    const std::string kept =
        summary.reused() != 0 ? fmt::format(", {} of them finished", grouped(summary.reused())) : "";
    return fmt::format("{}{}\n{}", points, kept, axes_table(study));
  }
  std::string text =
      fmt::format("{} in {}: {} run, {} reused, {} failed\n", points, duration(summary.seconds),
                  grouped(summary.work.points), grouped(summary.reused()), grouped(summary.tally.failed));
  if (!summary.work.first_failure.empty())
    text += fmt::format("The first to fail was {}\n", summary.work.first_failure);
  if (summary.shard)
    return text + fmt::format("When all shards are done: gcnsim merge {} --out {}\n", study.file.string(),
                              summary.out.string());
  return text + fmt::format("To see the results: gcnsim report {}\n", summary.out.string());
}

std::string study_json(const Study& study, const StudySummary& summary) {
  Json varied = Json::object();
  for (const Axis& axis : study.axes) varied[axis.key] = axis.values.size();
  return document({{"points", summary.tally.points},
                   {"reused", summary.reused()},
                   {"failed", summary.tally.failed},
                   {"out", summary.out.empty() ? Json() : Json(summary.out.string())},
                   {"shard", summary.shard ? Json(summary.shard->text()) : Json()},
                   {"dry_run", summary.is_dry_run},
                   {"launches", study.launches.size()},
                   {"varied", varied},
                   {"notes", notes_tree(summary.notes)},
                   {"host",
                    {{"seconds", summary.seconds},
                     {"compile_seconds", summary.work.compile_seconds},
                     {"simulate_seconds", summary.work.simulate_seconds}}}});
}

}  // namespace gcnsim::tools
