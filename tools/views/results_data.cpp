#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "frontend/support/strings.h"
#include "tools/results/documents.h"
#include "tools/views/results_report.h"

namespace gcnsim::tools {
namespace {

Json table_json(const ResultsTable& table) {
  Json rows = Json::array();
  for (std::size_t row = 0; row < table.rows; ++row) {
    Json& fields = rows.emplace_back(Json::object());
    for (const Column& column : table.columns) fields[column.name] = value_json(column.values[row]);
  }
  return rows;
}

std::string csv_field(const Value& value) {
  std::string text = value_text(value);
  const bool is_formula = frontend::trimmed(text).find_first_of("=+-@") == 0 || text.find_first_of("\t\r") == 0;
  if (is_formula && !frontend::parse_number<double>(text)) text.insert(text.begin(), '\'');
  // Some spreadsheets also cut at semicolons and tabs.
  if (text.find_first_of(",\"\r\n;\t") == text.npos) return text;
  return '"' + frontend::replaced(text, "\"", "\"\"") + '"';
}

}  // namespace

std::string speed_up_json(const SpeedUps& found, const PointNotes& notes) {
  Json baseline = Json::object();
  for (const auto& [column, value] : found.baseline) baseline[column] = value_json(value);
  return document({{"baseline", baseline},
                   {"points", table_json(found.points)},
                   {"means", table_json(found.means)},
                   {"notes", notes_tree(notes)}});
}

std::string comparison_json(const Comparison& found, const PointNotes& notes) {
  return document({{"pairs", table_json(found.pairs)},
                   {"mean_speed_up", value_json(found.mean_speed_up)},
                   {"only_in_first", found.only_in_first},
                   {"only_in_second", found.only_in_second},
                   {"changes", found.changes},
                   {"notes", notes_tree(notes)}});
}

std::string table_csv(const ResultsTable& table) {
  std::string text;
  const auto add_line = [&](const auto& value_of) {
    std::vector<std::string> fields;
    for (const Column& column : table.columns) fields.push_back(csv_field(value_of(column)));
    text += fmt::format("{}\r\n", fmt::join(fields, ","));
  };
  add_line([](const Column& column) { return column.name; });
  for (std::size_t row = 0; row < table.rows; ++row) add_line([&](const Column& column) { return column.values[row]; });
  return text;
}

}  // namespace gcnsim::tools
