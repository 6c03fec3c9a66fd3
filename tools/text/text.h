#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/support/byte_size.h"

namespace gcnsim::tools {

inline constexpr std::size_t kProseWidth = 100;

// Columns as wide as their cells, two spaces apart.
class Table {
 public:
  enum Align : std::uint8_t { kLeft, kRight };
  struct Column {
    std::string title;
    Align align = kLeft;
  };

  // If every title is empty, no heading is printed.
  explicit Table(std::vector<Column> columns);

  // The last cell of a short row is a remark, which runs across the remaining columns.
  void add(std::vector<std::string> cells) { rows_.push_back(std::move(cells)); }
  std::string text(std::string_view indent = {}) const;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> rows_;
};

// Breaks prose into lines of at most kProseWidth, and ends the last. The first line starts `margin` columns
// in, and the others are indented to match.
std::string paragraph(std::string_view prose, std::size_t margin = 0);

std::string grouped(std::uint64_t count);                         // "1,234,567"
std::string counted(std::uint64_t count, std::string_view noun);  // "1 wave", "2,560 waves"
using frontend::byte_size;
std::string duration(double seconds);            // "81.4 us", "1.25 ms"
std::string percent(double part, double whole);  // "37%"; "-" of nothing
inline std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }
std::string listed(const std::vector<std::string>& items);  // "a, b and c"

}  // namespace gcnsim::tools
