#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/results/provenance.h"
#include "tools/results/row.h"

namespace gcnsim::tools {

// The results format's version. It rises when a column or table is removed or changes its meaning, but not when one is
// added. Every release reads all earlier versions.
inline constexpr int kResultsFormat = 1;

struct Column {
  std::string name;
  std::string unit;
  std::vector<Value> values;
};

// One table of a results file, column by column.
struct ResultsTable {
  std::size_t rows = 0;
  std::vector<Column> columns;  // in the order that they were written

  // Null if there is none.
  const Column* find(std::string_view name) const;
  // A missing value if there is no such column.
  Value at(std::size_t row, std::string_view name) const;
};

// All throw InputError if the file is missing, damaged, not gcnsim's or of a newer format.
Provenance read_provenance(const std::filesystem::path& path);
// Reads every column, or those of `only` that the file has.
ResultsTable read_points(const std::filesystem::path& path, const std::vector<std::string>& only = {});
// Gives each point as it was written, with its profile, in memory that does not grow with the points.
void for_each_row(const std::filesystem::path& path, const std::function<void(Row)>& visit);

}  // namespace gcnsim::tools
