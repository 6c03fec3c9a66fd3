#include "tools/results/row.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "frontend/support/hash.h"
#include "tools/results/documents.h"

namespace gcnsim::tools {
namespace {

constexpr std::size_t kDeviceIdDigits = 16;

Value json_value(const Json& json) {
  if (json.is_null()) return {};
  if (json.is_boolean()) return std::int64_t{json.get<bool>()};
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number_float()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (!json.is_array() || json.empty() || json.front().is_object()) return one_line(json);
  std::vector<std::string> parts;
  for (const Json& part : json) parts.push_back(value_text(json_value(part)));
  return fmt::format("{}", fmt::join(parts, ","));
}

// Nested keys are joined with dots. A null has no cell, since it may stand for a whole object.
void add_cells(Cells& cells, const Json& object, const std::string& prefix = {}) {
  for (const auto& [key, json] : object.get_ref<const Json::object_t&>()) {
    if (key == "launches") {
      for (std::size_t launch = 0; launch < json.size(); ++launch)
        add_cells(cells, json[launch], fmt::format("{}.{}.", key, launch));
    } else if (json.is_object()) {
      add_cells(cells, json, prefix + key + '.');
    } else if (!json.is_null()) {
      cells.push_back({prefix + key, json_value(json)});
    }
  }
}

Row labelled_row(std::string_view launch, const Cells& settings, std::string_view status) {
  Row row{{{"launch", std::string(launch)}}};
  row.cells.insert(row.cells.end(), settings.begin(), settings.end());
  row.cells.push_back({"status", std::string(status)});
  return row;
}

void add_figures(Row& row, Json figures) {
  for (const Cell& setting : row.cells) figures.erase(setting.column);
  add_cells(row.cells, figures);
}

void add_cost_table(Row& row, const std::string& table, Json& entries) {
  for (Json& entry : entries) {
    // JSON leaves out a stall that never happened, which here would read as missing.
    Json stalls;
    for (const sim::StallReason& reason : sim::stall_reasons())
      stalls[reason.key] = entry["stalls"].value(reason.key, sim::Cycle{0});
    entry["stalls"] = std::move(stalls);
    add_cells(row.details.emplace_back(Row::Detail{table}).cells, entry);
  }
}

// Moves the lists of a profile to tables of their own. Its totals are their sums.
void move_profile(Row& row, Json& profile, const ResidentWaves& resident) {
  add_cost_table(row, "profile/instructions", profile["instructions"]);
  add_cost_table(row, "profile/lines", profile["lines"]);
  sim::Cycle start = 0;
  for (const double waves : resident.waves) {
    row.details.push_back({"profile/resident", {{"cycle", start}, {"waves", waves}}});
    start += resident.bucket_cycles;
  }
  for (const char* key : {"instructions", "lines", "resident", "total", "origins"}) profile.erase(key);
}

}  // namespace

std::string one_line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::optional<double> number_in(const Value& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return static_cast<double>(*whole);
  if (const auto* real = std::get_if<double>(&value)) return *real;
  return std::nullopt;
}

std::string value_text(const Value& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return fmt::to_string(*whole);
  if (const auto* real = std::get_if<double>(&value)) return fmt::to_string(*real);
  return is_missing(value) ? "" : std::get<std::string>(value);
}

Json value_json(const Value& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return *whole;
  if (const auto* real = std::get_if<double>(&value)) return *real;
  return is_missing(value) ? Json() : Json(std::get<std::string>(value));
}

std::string valid_utf8(const std::string& text) { return Json::parse(one_line(text)).get<std::string>(); }

Value value_in(const Cells& cells, std::string_view column) {
  const auto cell = std::ranges::find(cells, column, &Cell::column);
  return cell == cells.end() ? Value() : cell->value;
}

std::string setting_column(std::string_view setting) {
  if (setting == "vgprs") return "budget";
  return std::string(setting == "sgprs" ? "sgpr_budget" : setting);
}

Cells setting_cells(Cells settings) {
  for (Cell& setting : settings) setting.column = setting_column(setting.column);
  return settings;
}

Json point_figures(const frontend::RunResult& run, const Profile* profile) {
  Json figures = run_tree(run, profile);
  const auto& [vgprs, sgprs, by_rewriting] = run.build.budget;
  if (vgprs) figures[setting_column("vgprs")] = *vgprs;
  if (sgprs) figures[setting_column("sgprs")] = *sgprs;
  figures["device_id"] = device_id(run.device);
  return figures;
}

Row figures_row(std::string_view launch, const Cells& settings, std::string_view status, Json figures) {
  Row row = labelled_row(launch, settings, status);
  add_figures(row, std::move(figures));
  return row;
}

Row point_row(std::string_view launch, const Cells& settings, const frontend::RunResult& run, const Profile* profile) {
  Json figures = point_figures(run, profile);
  Row row = labelled_row(launch, settings, kStatusOk);
  if (profile != nullptr) move_profile(row, figures["profile"], profile->resident);
  add_figures(row, std::move(figures));
  return row;
}

Row failed_row(std::string_view launch, const Cells& settings, std::string_view kernel, std::string_view reason) {
  return figures_row(launch, settings, reason, {{"kernel", kernel}});
}

std::vector<Row> sweep_rows(std::string_view launch, const Sweep& sweep) {
  std::vector<Row> rows;
  for (const SweepPoint& swept : sweep.points) {
    Json point = point_tree(sweep, swept);
    point.erase("schema");
    point["kernel"] = sweep.baseline().build.kernel.name;
    point["device_id"] = device_id(sweep.baseline().device);
    rows.push_back(figures_row(launch, {}, point["status"].get<std::string>(), point));
  }
  return rows;
}

Value parameter_value(const sim::Parameter& parameter, const sim::Device& device) {
  const double value = parameter.get(device);
  return parameter.is_whole() ? Value(static_cast<std::int64_t>(value)) : Value(value);
}

Cells device_cells(const sim::Device& device) {
  Cells cells{{"device_id", device_id(device)}, {"name", device.name}, {"target", std::string(device.target->name)}};
  for (const sim::Choice& choice : sim::choices()) cells.push_back({std::string(choice.key), device.*choice.field});
  for (const sim::Parameter& parameter : sim::parameters())
    cells.push_back({std::string(parameter.key), parameter_value(parameter, device)});
  return cells;
}

std::string device_id(const sim::Device& device) {
  frontend::Hash hash;
  hash.add(device.name).add(device.target->name);
  for (const sim::Choice& choice : sim::choices()) hash.add(device.*choice.field);
  std::vector<double> numbers;
  for (const sim::Parameter& parameter : sim::parameters()) numbers.push_back(parameter.get(device));
  return hash.add(std::as_bytes(std::span(numbers))).hex().substr(0, kDeviceIdDigits);
}

}  // namespace gcnsim::tools
