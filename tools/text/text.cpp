#include "tools/text/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace gcnsim::tools {

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)) {
  if (std::ranges::all_of(columns_, &std::string::empty, &Column::title)) return;
  auto& heading = rows_.emplace_back();
  for (const Column& column : columns_) heading.push_back(column.title);
}

std::string Table::text(std::string_view indent) const {
  const auto aligned_cells = [&](const auto& row) { return row.size() - (row.size() < columns_.size() ? 1 : 0); };
  std::vector<std::size_t> widths(columns_.size());
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < aligned_cells(row); ++i) widths[i] = std::max(widths[i], row[i].size());
  }

  std::string text;
  for (const auto& row : rows_) {
    std::string line(indent);
    for (std::size_t i = 0; i < aligned_cells(row); ++i) {
      line += columns_[i].align == kRight ? fmt::format("{:>{}}  ", row[i], widths[i])
                                          : fmt::format("{:<{}}  ", row[i], widths[i]);
    }
    if (aligned_cells(row) < row.size()) {
      text += line + paragraph(row.back(), line.size());
    } else {
      text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
    }
  }
  return text;
}

std::string paragraph(std::string_view prose, std::size_t margin) {
  std::string text;
  while (margin + prose.size() > kProseWidth) {
    const std::size_t space = prose.rfind(' ', kProseWidth - margin);
    if (space == std::string_view::npos) break;
    text.append(prose.substr(0, space)).append("\n").append(margin, ' ');
    prose.remove_prefix(space + 1);
  }
  return text.append(prose) + '\n';
}

std::string grouped(std::uint64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string duration(double seconds) {
  if (seconds < 1e-3) return fmt::format("{:.1f} us", seconds * 1e6);
  if (seconds < 1) return fmt::format("{:.{}f} ms", seconds * 1e3, seconds < 1e-2 ? 3 : 2);
  return fmt::format("{:.3f} s", seconds);
}

std::string percent(double part, double whole) { return whole == 0 ? "-" : fmt::format("{:.0f}%", 100 * part / whole); }

std::string listed(const std::vector<std::string>& items) {
  if (items.size() < 2) return items.empty() ? "" : items.front();
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

}  // namespace gcnsim::tools
