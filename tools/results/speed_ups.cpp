#include "tools/results/speed_ups.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "frontend/support/strings.h"
#include "frontend/support/suggestion.h"
#include "tools/analysis/contenders.h"

namespace gcnsim::tools {
namespace {

using PointKey = std::vector<std::string>;

PointKey key_of(const ResultsTable& table, std::size_t row, const std::vector<std::string>& columns) {
  PointKey key;
  for (const std::string& column : columns) key.push_back(setting_text(table.at(row, column)));
  return key;
}

bool is_among(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::count(names, name) != 0;
}

// Nothing for a point that failed or kept no time.
std::optional<TimeRange> seconds_of(const ResultsTable& table, std::size_t row) {
  const std::optional<double> seconds = number_in(table.at(row, "seconds"));
  if (!(seconds > 0)) return std::nullopt;
  return TimeRange{*seconds, number_in(table.at(row, "sampling.estimated_error")).value_or(0)};
}

// Whether a sampled time and a timed one are so close that a full simulation could reverse their order.
bool is_too_close(const std::optional<TimeRange>& a, const std::optional<TimeRange>& b) {
  return a && b && (a->error == 0 || b->error == 0) && a->overlaps(*b);
}

Value time_ratio(const std::optional<TimeRange>& before, const std::optional<TimeRange>& after) {
  return before && after && !is_too_close(before, after) ? Value(before->seconds / after->seconds) : Value();
}

// The geometric mean, which is missing if there are no ratios or any of them is missing.
Value geometric_mean(const std::vector<Value>& ratios) {
  if (ratios.empty() || std::ranges::any_of(ratios, is_missing)) return {};
  double logarithms = 0;
  for (const Value& ratio : ratios) logarithms += std::log(std::get<double>(ratio));
  return std::exp(logarithms / static_cast<double>(ratios.size()));
}

Column selection(const Column& column, const std::vector<std::size_t>& rows, const std::string& prefix = {}) {
  Column selected{prefix + column.name, column.unit};
  for (const std::size_t row : rows) selected.values.push_back(column.values[row]);
  return selected;
}

std::string varied_column(const Results& results, std::string_view option, std::string_view key) {
  const std::vector<std::string>& varied = results.provenance.varied;
  std::string column = setting_column(frontend::trimmed(key));
  if (is_among(varied, column)) return column;
  throw InputError(fmt::format("--{}: '{}' does not vary in {}, which varies {}{}", option, key, results.path.string(),
                               varied.empty() ? "nothing" : fmt::to_string(fmt::join(varied, ", ")),
                               frontend::suggestion(column, varied)));
}

Value typed_value(const Column& column, std::string_view typed) {
  const std::optional<double> number = frontend::parse_number<double>(typed);
  for (const Value& value : column.values) {
    if (setting_text(value) == typed || (number && number == number_in(value))) return value;
  }
  throw InputError(fmt::format("--baseline: no point has {} = {}; its values are {}", column.name, typed,
                               fmt::join(distinct_settings(column), ", ")));
}

Cells choose_baseline(const Results& results, const BaselineChoice& choice) {
  std::vector<std::string> shared;
  for (const std::string& key : choice.per) shared.push_back(varied_column(results, "per", key));
  Cells baseline;
  for (const std::string& column : results.provenance.varied) {
    if (!is_among(shared, column)) baseline.push_back({column, results.points.at(0, column)});
  }
  for (const std::string_view assignment : choice.values) {
    const std::size_t equals = assignment.find('=');
    if (equals == assignment.npos) throw InputError(fmt::format("--baseline needs KEY=VALUE, not '{}'", assignment));
    const std::string column = varied_column(results, "baseline", assignment.substr(0, equals));
    if (is_among(shared, column)) throw InputError(fmt::format("--baseline and --per cannot both name '{}'", column));
    std::ranges::find(baseline, column, &Cell::column)->value =
        typed_value(*results.points.find(column), frontend::trimmed(assignment.substr(equals + 1)));
  }
  return baseline;
}

// The varied settings that each point shares with its baseline.
std::vector<std::string> shared_settings(const Results& results, const Cells& baseline) {
  std::vector<std::string> shared = results.provenance.varied;
  for (const Cell& cell : baseline) std::erase(shared, cell.column);
  return shared;
}

// For each point, the row of its baseline.
std::vector<std::optional<std::size_t>> baseline_rows(const Results& results, const Cells& baseline) {
  const ResultsTable& points = results.points;
  std::vector<std::string> shared = shared_settings(results, baseline);
  shared.emplace_back("launch");
  std::map<PointKey, std::optional<std::size_t>> found;
  for (std::size_t row = 0; row < points.rows; ++row) {
    if (std::ranges::all_of(baseline, [&](const Cell& cell) { return points.at(row, cell.column) == cell.value; }))
      found.emplace(key_of(points, row, shared), row);
  }
  if (found.empty()) throw InputError("--baseline: no point has all of these values");
  std::vector<std::optional<std::size_t>> rows;
  for (std::size_t row = 0; row < points.rows; ++row) rows.push_back(found[key_of(points, row, shared)]);
  return rows;
}

// Whether two points' outputs match. Missing unless both ran every group, or sampled the same groups of one grid.
Value same_output(const ResultsTable& first, std::size_t row, const ResultsTable& second, std::size_t partner) {
  const auto agree = [&](std::string_view column) { return first.at(row, column) == second.at(partner, column); };
  const Value complete = first.at(row, "output_complete");
  if (is_missing(complete) || !agree("output_complete")) return {};
  const bool same_groups = agree("global") && agree("local") && agree("sampling.completed_groups");
  if (complete != Value(std::int64_t{1}) && !same_groups) return {};
  return std::int64_t{agree("output_hash")};
}

// Whether the setting chooses the program or its input, and not the machine or how it is compiled for it.
bool states_the_job(std::string_view setting) {
  static constexpr std::array kKeys{"defines", "args",  "buffers", "kernel",     "build_options",
                                    "global",  "local", "offset",  "dynamic_lds"};
  return std::ranges::count(kKeys, setting.substr(0, setting.find('.'))) != 0;
}

// The settings of the program or its input in which a point differs from its baseline.
std::vector<std::string> restated_settings(const ResultsTable& points, std::size_t row, const Cells& baseline) {
  std::vector<std::string> settings;
  for (const auto& [column, value] : baseline) {
    if (states_the_job(column) && points.at(row, column) != value) settings.push_back(column);
  }
  return settings;
}

// The launches that the means leave out, for lack of a baseline time. With --per a launch has several baselines and
// needs a time at each, but a baseline at which no launch has a time is ignored.
std::vector<std::string> launches_left_out(const Results& results, const Cells& baseline,
                                           const std::vector<std::optional<TimeRange>>& baselines) {
  const std::vector<std::string> shared = shared_settings(results, baseline);
  std::map<PointKey, std::set<std::string>> timed;
  for (std::size_t row = 0; row < results.points.rows; ++row) {
    if (baselines[row])
      timed[key_of(results.points, row, shared)].insert(setting_text(results.points.at(row, "launch")));
  }
  std::vector<std::string> launches = results.launches();
  std::erase_if(launches, [&](const std::string& launch) {
    return !timed.empty() && std::ranges::all_of(timed, [&](const auto& at) { return at.second.contains(launch); });
  });
  return launches;
}

ResultsTable mean_table(const Results& results, const std::vector<std::string>& left_out, const Column& ratios) {
  std::map<PointKey, std::vector<Value>> groups;
  std::vector<std::size_t> first_rows;
  const std::vector<std::string>& varied = results.provenance.varied;
  for (std::size_t row = 0; row < results.points.rows; ++row) {
    const auto [group, is_new] = groups.try_emplace(key_of(results.points, row, varied));
    if (is_new) first_rows.push_back(row);
    if (!is_among(left_out, setting_text(results.points.at(row, "launch"))))
      group->second.push_back(ratios.values[row]);
  }
  Column launches{"launches", "1"};
  Column means{"speed_up", "1"};
  for (const std::size_t row : first_rows) {
    const std::vector<Value>& group = groups[key_of(results.points, row, varied)];
    launches.values.emplace_back(std::ssize(group));
    means.values.push_back(geometric_mean(group));
  }
  ResultsTable table{.rows = first_rows.size()};
  for (const std::string& column : varied) table.columns.push_back(selection(*results.points.find(column), first_rows));
  table.columns.insert(table.columns.end(), {launches, means});
  return table;
}

// The columns in which paired points must be equal. Two files of one launch each are compared whatever its names.
std::vector<std::string> matching_columns(const Results& first, const Results& second) {
  const auto unshared = [](const Results& one, const Results& other) {
    std::vector<std::string> settings = one.changing_settings();
    std::erase_if(settings, [&](const std::string& name) { return is_among(other.provenance.varied, name); });
    return settings;
  };
  if (!unshared(first, second).empty() && !unshared(second, first).empty()) {
    throw InputError(fmt::format("the points cannot be paired: only {} varies {}, and only {} varies {}",
                                 first.path.string(), fmt::join(unshared(first, second), ", "), second.path.string(),
                                 fmt::join(unshared(second, first), ", ")));
  }
  std::vector<std::string> columns;
  for (const std::string& name : first.provenance.varied) {
    if (is_among(second.provenance.varied, name)) columns.push_back(name);
  }
  if (first.launches().size() > 1 || second.launches().size() > 1) columns.emplace_back("launch");
  return columns;
}

struct PairedRows {
  std::vector<std::size_t> first;
  std::vector<std::size_t> second;
};

PairedRows pair_rows(const Results& first, const Results& second) {
  const std::vector<std::string> columns = matching_columns(first, second);
  std::map<PointKey, std::vector<std::size_t>> partners;
  for (std::size_t row = 0; row < second.points.rows; ++row)
    partners[key_of(second.points, row, columns)].push_back(row);
  PairedRows rows;
  for (std::size_t row = 0; row < first.points.rows; ++row) {
    for (const std::size_t partner : partners[key_of(first.points, row, columns)]) {
      rows.first.push_back(row);
      rows.second.push_back(partner);
    }
  }
  if (rows.first.empty()) {
    throw InputError(fmt::format("no point of {} has the same {} as a point of {}", first.path.string(),
                                 fmt::join(columns, " and "), second.path.string()));
  }
  return rows;
}

std::vector<std::string> provenance_changes(const Provenance& first, const Provenance& second) {
  std::vector<std::string> changes;
  if (first.version != second.version)
    changes.push_back(fmt::format("gcnsim went from {} to {}.", first.version, second.version));
  for (const auto& [name, version] : second.compilers) {
    if (!first.compilers.contains(name) || first.compilers.at(name) != version)
      changes.push_back(fmt::format("Only the second used {}.", version));
  }
  for (const auto& [path, hash] : second.sources) {
    if (first.sources.contains(path) && first.sources.at(path) != hash) changes.push_back(path + " changed.");
  }
  return changes;
}

}  // namespace

std::vector<std::string> Results::launches() const { return distinct_settings(*points.find("launch")); }

std::vector<std::string> Results::changing_settings() const {
  std::vector<std::string> settings = provenance.varied;
  std::erase_if(settings, [&](const std::string& name) { return distinct_settings(*points.find(name)).size() < 2; });
  return settings;
}

Results read_results(const std::filesystem::path& path) {
  Results results{path, read_provenance(path), read_points(path)};
  std::vector<std::string> needed = results.provenance.varied;
  needed.insert(needed.end(), {"launch", "status", "vgprs", "cycles", "seconds"});
  for (const std::string& column : needed) {
    if (results.points.find(column) == nullptr)
      throw InputError(fmt::format("{} has no column '{}' in /points", path.string(), column));
  }
  if (results.points.rows == 0) throw InputError(fmt::format("{} has no points", path.string()));
  return results;
}

std::string setting_text(const Value& value) { return is_missing(value) ? "default" : value_text(value); }

std::vector<std::string> distinct_settings(const Column& column) {
  std::set<std::string> seen;
  std::vector<std::string> texts;
  for (const Value& value : column.values) {
    if (seen.insert(setting_text(value)).second) texts.push_back(setting_text(value));
  }
  return texts;
}

SpeedUps speed_ups(const Results& results, const BaselineChoice& choice) {
  SpeedUps found{.baseline = choose_baseline(results, choice), .points = results.points};
  const ResultsTable& points = results.points;
  const std::vector<std::optional<std::size_t>> bases = baseline_rows(results, found.baseline);
  std::vector<std::optional<TimeRange>> baselines;
  Column ratios{"speed_up", "1"};
  Column outputs{"same_output", "1"};
  for (std::size_t row = 0; row < points.rows; ++row) {
    const std::optional<std::size_t> base = bases[row];
    const std::optional<TimeRange> before = baselines.emplace_back(base ? seconds_of(points, *base) : std::nullopt);
    const std::optional<TimeRange> seconds = seconds_of(points, row);
    found.error = std::max(found.error, seconds.value_or(TimeRange{}).error);
    const Value& same = outputs.values.emplace_back(base ? same_output(points, *base, points, row) : Value());
    const std::vector<std::string> restated = restated_settings(points, row, found.baseline);
    Job& job = found.jobs.emplace_back(Job::kSame);
    if (!choice.any_output && !restated.empty() && before && seconds && same != Value(std::int64_t{1}))
      job = is_missing(same) ? Job::kUnknown : Job::kChanged;
    if (job == Job::kChanged) {
      ratios.values.emplace_back();
      if (std::ranges::find_first_of(restated, found.job_settings) == restated.end())
        found.job_settings.insert(found.job_settings.end(), restated.begin(), restated.end());
    } else {
      ratios.values.push_back(time_ratio(before, seconds));
      found.too_close += is_too_close(before, seconds) ? 1 : 0;
    }
  }
  found.left_out = launches_left_out(results, found.baseline, baselines);
  found.means = mean_table(results, found.left_out, ratios);
  std::vector<Column>& columns = found.points.columns;
  std::erase_if(columns, [&](const Column& column) { return column.name == ratios.name; });  // a sweep's own
  const auto place = columns.insert(std::ranges::find(columns, "seconds", &Column::name) + 1, ratios);
  if (points.find("output_hash") != nullptr) columns.insert(place + 1, outputs);
  return found;
}

Comparison compare(const Results& first, const Results& second, bool any_output) {
  const PairedRows rows = pair_rows(first, second);
  const auto distinct = [](const std::vector<std::size_t>& list) { return std::set(list.begin(), list.end()).size(); };
  Comparison found{.settings = first.provenance.varied,
                   .pairs = {.rows = rows.first.size()},
                   .only_in_first = first.points.rows - distinct(rows.first),
                   .only_in_second = second.points.rows - distinct(rows.second),
                   .changes = provenance_changes(first.provenance, second.provenance)};
  std::vector<Column>& columns = found.pairs.columns;
  columns.push_back(selection(*first.points.find("launch"), rows.first));
  for (const std::string& name : found.settings) columns.push_back(selection(*first.points.find(name), rows.first));
  for (const std::string& name : second.provenance.varied) {
    if (is_among(found.settings, name)) continue;
    found.settings.push_back(name);
    columns.push_back(selection(*second.points.find(name), rows.second));
  }
  for (const char* figure : {"status", "cycles", "seconds"}) {
    columns.push_back(selection(*first.points.find(figure), rows.first, "first."));
    columns.push_back(selection(*second.points.find(figure), rows.second, "second."));
  }
  Column ratios{"speed_up", "1"};
  Column outputs{"same_output", "1"};
  std::vector<Value> averaged;
  for (std::size_t pair = 0; pair < found.pairs.rows; ++pair) {
    const std::optional<TimeRange> before = seconds_of(first.points, rows.first[pair]);
    const std::optional<TimeRange> after = seconds_of(second.points, rows.second[pair]);
    ratios.values.push_back(time_ratio(before, after));
    found.too_close += is_too_close(before, after) ? 1 : 0;
    outputs.values.push_back(same_output(first.points, rows.first[pair], second.points, rows.second[pair]));
    if (!is_missing(ratios.values.back()) && (any_output || outputs.values.back() != Value(std::int64_t{0})))
      averaged.push_back(ratios.values.back());
  }
  columns.insert(columns.end(), {ratios, outputs});
  found.mean_speed_up = geometric_mean(averaged);
  found.averaged = averaged.size();
  return found;
}

}  // namespace gcnsim::tools
