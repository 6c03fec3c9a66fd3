#include "tools/results/table_writer.h"

#include <algorithm>
#include <limits>

#include "tools/results/units.h"

namespace gcnsim::tools {
namespace {

constexpr std::size_t kBlockRows = 256;

}  // namespace

Value TableWriter::ColumnDraft::missing() const {
  if (type == hdf5::Type::kText) return std::string();
  if (type == hdf5::Type::kReal) return std::numeric_limits<double>::quiet_NaN();
  return has_negative ? std::numeric_limits<std::int64_t>::min() : -1;
}

TableWriter::ColumnDraft& TableWriter::draft_of(const std::string& column, hdf5::Type type) {
  const auto [place, is_new] = places_.try_emplace(column, columns_.size());
  if (is_new) columns_.push_back({.name = column, .type = type});
  ColumnDraft& draft = columns_[place->second];
  draft.type = std::max(draft.type, type);
  return draft;
}

void TableWriter::survey(const Cells& row) {
  for (const auto& [column, value] : row) {
    if (is_missing(value)) continue;
    draft_of(column, static_cast<hdf5::Type>(value.index())).has_negative |= number_in(value).value_or(0) < 0;
  }
  ++rows_;
}

void TableWriter::create(const hdf5::Handle& file, const std::string& name) {
  const hdf5::Handle group = hdf5::create_group(file, name);
  for (ColumnDraft& column : columns_) {
    const hdf5::Handle& dataset = column.dataset.emplace(hdf5::create_dataset(group, column.name, column.type, rows_));
    hdf5::write_attribute(dataset, "units", std::string(column.type == hdf5::Type::kText ? "" : unit_of(column.name)));
    hdf5::write_attribute(dataset, "missing", column.missing());
    column.block.resize(std::min(rows_, kBlockRows));
  }
}

void TableWriter::write(const Cells& row) {
  for (const auto& [column, value] : row) {
    if (!is_missing(value)) columns_[places_.at(column)].block[block_rows_] = value;
  }
  if (++block_rows_ == kBlockRows) flush();
}

void TableWriter::flush() {
  for (ColumnDraft& column : columns_) {
    hdf5::write_values(*column.dataset, flushed_rows_, std::span(column.block).first(block_rows_), column.missing());
    std::ranges::fill(column.block, Value());
  }
  flushed_rows_ += std::exchange(block_rows_, 0);
}

void TableWriter::close() {
  if (block_rows_ != 0) flush();
  for (ColumnDraft& column : columns_) column.dataset->close();
}

}  // namespace gcnsim::tools
