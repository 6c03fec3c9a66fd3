#include "tools/results/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "frontend/support/files.h"
#include "frontend/support/strings.h"
#include "tools/results/hdf5.h"

namespace gcnsim::tools {
namespace {

Value single_attribute(const hdf5::Handle& owner, const std::string& name) {
  const std::vector<Value> values = hdf5::read_attribute(owner, name);
  return values.empty() ? Value() : values.front();
}

// Opens the file, calls `read`, and turns failures into messages for the user.
template <typename Read>
auto with_results(const std::filesystem::path& path, const Read& read) try {
  frontend::checked_file_size(path);  // the library would wait on a pipe
  const hdf5::Handle file = hdf5::open_file(path);
  const std::optional<double> format = number_in(single_attribute(file, "format_version"));
  const Value version = single_attribute(file, "gcnsim_version");
  if (!format || is_missing(version)) throw hdf5::Error("it is HDF5, but gcnsim did not write it");
  if (*format > kResultsFormat) {
    throw InputError(
        fmt::format("{} has results format {}, from gcnsim {}; this gcnsim reads formats up to {}, so a "
                    "newer one is needed",
                    path.string(), *format, value_text(version), kResultsFormat));
  }
  return read(file);
} catch (const hdf5::Error& error) {
  throw InputError(fmt::format("cannot read {} as a results file: {}", path.string(), error.what()));
}

Column read_column(const hdf5::Handle& group, const std::string& name, hdf5::Range range) try {
  const hdf5::Handle dataset = hdf5::open_member(group, name);
  Column column{name, value_text(single_attribute(dataset, "units")), hdf5::read_values(dataset, range)};
  const Value missing = single_attribute(dataset, "missing");
  for (Value& value : column.values) {
    if (value == missing || std::isnan(number_in(value).value_or(0))) value = {};
  }
  return column;
} catch (const hdf5::Error& error) {
  throw hdf5::Error(fmt::format("column '{}': {}", name, error.what()));
}

ResultsTable read_table(const hdf5::Handle& file, const std::string& name, const std::vector<std::string>& only,
                        hdf5::Range range = {}) {
  const hdf5::Handle group = hdf5::open_member(file, name);
  ResultsTable table;
  for (const std::string& member : hdf5::member_names(group)) {
    if (!only.empty() && std::ranges::count(only, member) == 0) continue;
    table.rows = table.columns.emplace_back(read_column(group, member, range)).values.size();
    if (table.rows != table.columns.front().values.size())
      throw hdf5::Error(fmt::format("columns '{}' and '{}' differ in length", table.columns.front().name, member));
  }
  return table;
}

std::map<std::string, std::string> read_pairs(const hdf5::Handle& file, const std::string& name, const char* key,
                                              const char* value) {
  const ResultsTable table = read_table(file, name, {key, value});
  std::map<std::string, std::string> pairs;
  for (std::size_t row = 0; row < table.rows; ++row)
    pairs[value_text(table.at(row, key))] = value_text(table.at(row, value));
  return pairs;
}

// Goes through a table's rows, with a block of them in memory at a time.
class RowCursor {
 public:
  RowCursor(const hdf5::Handle& file, std::string table) : file_(file), table_(std::move(table)) { read_block(); }

  const std::string& table() const { return table_; }
  bool has_row() const { return row_ < block_.rows; }
  Value at(std::string_view column) const { return block_.at(row_, column); }

  Cells take() {
    Cells cells;
    for (Column& column : block_.columns)
      if (!is_missing(column.values[row_])) cells.push_back({column.name, std::move(column.values[row_])});
    if (++row_ == block_.rows) read_block();
    return cells;
  }

 private:
  void read_block() {
    constexpr std::size_t kBlockRows = 4096;
    first_ += std::exchange(row_, 0);
    block_ = read_table(file_, table_, {}, {first_, kBlockRows});
  }

  const hdf5::Handle& file_;
  std::string table_;
  ResultsTable block_;
  std::size_t first_ = 0;
  std::size_t row_ = 0;
};

}  // namespace

const Column* ResultsTable::find(std::string_view name) const {
  const auto column = std::ranges::find(columns, name, &Column::name);
  return column == columns.end() ? nullptr : &*column;
}

Value ResultsTable::at(std::size_t row, std::string_view name) const {
  const Column* column = find(name);
  return column == nullptr ? Value() : column->values[row];
}

Provenance read_provenance(const std::filesystem::path& path) {
  return with_results(path, [](const hdf5::Handle& file) {
    const auto text = [&](const char* name) { return value_text(single_attribute(file, name)); };
    Provenance provenance{.command = text("command"),
                          .fingerprint = text("fingerprint"),
                          .study = text("study"),
                          .version = text("gcnsim_version"),
                          .sources = read_pairs(file, "sources", "path", "hash"),
                          .compilers = read_pairs(file, "compilers", "name", "version")};
    for (const Value& column : hdf5::read_attribute(file, "varied")) provenance.varied.push_back(value_text(column));
    if (const std::string axes = text("axis_values"); !axes.empty())
      for (const std::string_view values : frontend::split(axes, "\n")) provenance.axis_values.emplace_back(values);
    return provenance;
  });
}

ResultsTable read_points(const std::filesystem::path& path, const std::vector<std::string>& only) {
  return with_results(path, [&](const hdf5::Handle& file) { return read_table(file, "points", only); });
}

void for_each_row(const std::filesystem::path& path, const std::function<void(Row)>& visit) {
  with_results(path, [&](const hdf5::Handle& file) {
    std::vector<RowCursor> profiles;
    if (std::ranges::count(hdf5::member_names(hdf5::open_member(file, "/")), "profile") != 0) {
      for (const std::string& table : hdf5::member_names(hdf5::open_member(file, "profile")))
        profiles.emplace_back(file, "profile/" + table);
    }
    RowCursor points(file, "points");
    for (std::int64_t point = 0; points.has_row(); ++point) {
      Row row{points.take()};
      for (RowCursor& details : profiles) {
        while (details.has_row() && details.at("point") == Value(point)) {
          Cells& cells = row.details.emplace_back(Row::Detail{details.table(), details.take()}).cells;
          std::erase(cells, Cell{"point", point});
        }
      }
      visit(std::move(row));
    }
  });
}

}  // namespace gcnsim::tools
