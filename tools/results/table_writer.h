#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "tools/results/hdf5.h"

namespace gcnsim::tools {

// Writes rows as a group with a dataset for each column. It is given every row twice: a dataset's type and length
// are fixed when it is made, and only the last row settles them.
class TableWriter {
 public:
  // For a column that is to exist even if no row has a value for it.
  void declare(const std::string& column, hdf5::Type type) { draft_of(column, type); }
  void survey(const Cells& row);

  void create(const hdf5::Handle& file, const std::string& name);
  void write(const Cells& row);
  void close();

 private:
  struct ColumnDraft {
    std::string name;
    hdf5::Type type;
    bool has_negative = false;
    std::optional<hdf5::Handle> dataset;
    std::vector<Value> block;

    Value missing() const;
  };

  ColumnDraft& draft_of(const std::string& column, hdf5::Type type);
  void flush();

  std::vector<ColumnDraft> columns_;
  std::unordered_map<std::string, std::size_t> places_;
  std::size_t rows_ = 0;
  std::size_t flushed_rows_ = 0;
  std::size_t block_rows_ = 0;
};

}  // namespace gcnsim::tools
