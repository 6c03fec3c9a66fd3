#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "frontend/launch/run_result.h"

namespace gcnsim::tools {

struct Profile;
struct Sweep;

// The first alternative is a missing value: a failed point's cycles, or the budget that the compiler chose.
using Value = std::variant<std::monostate, std::int64_t, double, std::string>;

inline bool is_missing(const Value& value) { return value.index() == 0; }
// Nothing for a text or a missing value.
std::optional<double> number_in(const Value& value);
// Every digit of a number; empty if the value is missing.
std::string value_text(const Value& value);

struct Cell {
  std::string column;
  Value value;

  bool operator==(const Cell&) const = default;
};
using Cells = std::vector<Cell>;

// Repairs invalid UTF-8, which file names and compilers' messages may hold, but HDF5 and JSON may not.
std::string valid_utf8(const std::string& text);

// A missing value if there is no such cell.
Value value_in(const Cells& cells, std::string_view column);

// One point of a results file.
struct Row {
  // A row of one of the tables that hold profiles.
  struct Detail {
    std::string table;
    Cells cells;

    bool operator==(const Detail&) const = default;
  };

  Cells cells;
  std::vector<Detail> details;

  bool operator==(const Row&) const = default;
};

inline constexpr std::string_view kStatusOk = "ok";

// A setting's column has its name, except that `vgprs` is `budget` and `sgprs` is `sgpr_budget`, since the columns
// `vgprs` and `sgprs` hold the registers that the code used.
std::string setting_column(std::string_view setting);
Cells setting_cells(Cells settings);

// The settings, then every figure of `run --json`. A setting hides a figure of its name. `launch` tells a study's
// launches apart, and `settings` are named by setting_column(). A profile brings its time series with it.
Row point_row(std::string_view launch, const Cells& settings, const frontend::RunResult& run,
              const Profile* profile = nullptr);
// `kernel` may be empty if it is not known.
Row failed_row(std::string_view launch, const Cells& settings, std::string_view kernel, std::string_view reason);
// The points of `sweep --json`.
std::vector<Row> sweep_rows(std::string_view launch, const Sweep& sweep);

Value parameter_value(const sim::Parameter& parameter, const sim::Device& device);
// The name and every parameter, and the `device_id` that its points have too.
Cells device_cells(const sim::Device& device);
std::string device_id(const sim::Device& device);

// One line of text, without its end. Numbers keep their types and all their bits.
std::string row_line(const Row& row);
// Throws InputError if the line is cut short or is not a row.
Row parse_row_line(std::string_view line);

}  // namespace gcnsim::tools
