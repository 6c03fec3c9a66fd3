// A row as fields that each end in a tab: a column, then its value after a letter for the type, and so on. A detail
// opens like a cell, with its table as the column. JSON here took longer than a small point's simulation.
#include <algorithm>
#include <array>
#include <charconv>

#include "frontend/support/strings.h"
#include "isa/error.h"
#include "tools/results/row.h"

namespace gcnsim::tools {
namespace {

constexpr char kMissingField = '-';
constexpr char kWholeField = 'i';
constexpr char kRealField = 'r';
constexpr char kTextField = 't';
constexpr char kDetailField = '>';
constexpr std::string_view kEndOfRow = ".";

// Tabs, line ends and the escape itself are written as the escape and the character with a bit flipped.
constexpr char kEscape = '\\';
constexpr char kEscapedBit = 0x40;

void append_text(std::string& line, const std::string& text) {
  const auto is_plain = [](signed char letter) { return letter >= ' ' && letter != kEscape; };
  if (std::ranges::all_of(text, is_plain)) {
    line += text;
    return;
  }
  for (const char letter : valid_utf8(text)) {
    const bool is_escaped = letter == '\t' || letter == '\n' || letter == kEscape;
    if (is_escaped) line += kEscape;
    line += is_escaped ? static_cast<char>(letter ^ kEscapedBit) : letter;
  }
}

void append_number(std::string& line, char kind, auto number) {
  std::array<char, 32> digits{kind};
  line.append(digits.data(), std::to_chars(digits.data() + 1, digits.data() + digits.size(), number).ptr);
}

void append_cells(std::string& line, const Cells& cells) {
  for (const auto& [column, value] : cells) {
    append_text(line, column);
    line += '\t';
    if (const auto* whole = std::get_if<std::int64_t>(&value)) {
      append_number(line, kWholeField, *whole);
    } else if (const auto* real = std::get_if<double>(&value)) {
      append_number(line, kRealField, *real);
    } else if (const auto* text = std::get_if<std::string>(&value)) {
      append_text(line += kTextField, *text);
    } else {
      line += kMissingField;
    }
    line += '\t';
  }
}

[[noreturn]] void refuse_line() { throw InputError("a saved point is cut short or damaged"); }

std::string_view take_field(std::string_view& line) {
  const std::size_t end = line.find('\t');
  if (end == std::string_view::npos) refuse_line();
  const std::string_view field = line.substr(0, end);
  line.remove_prefix(end + 1);
  return field;
}

std::string field_text(std::string_view field) {
  std::string text(field);
  for (std::size_t at = text.find(kEscape); at != text.npos && at + 1 < text.size(); at = text.find(kEscape, at + 1))
    text.replace(at, 2, 1, static_cast<char>(text[at + 1] ^ kEscapedBit));
  return text;
}

template <typename Number>
Number field_number(std::string_view digits) {
  const std::optional<Number> number = frontend::parse_number<Number>(digits);
  if (!number) refuse_line();
  return *number;
}

Value field_value(std::string_view field) {
  if (field.starts_with(kWholeField)) return field_number<std::int64_t>(field.substr(1));
  if (field.starts_with(kRealField)) return field_number<double>(field.substr(1));
  if (field.starts_with(kTextField)) return field_text(field.substr(1));
  if (!field.starts_with(kMissingField)) refuse_line();
  return {};
}

}  // namespace

std::string row_line(const Row& row) {
  std::string line;
  append_cells(line, row.cells);
  for (const auto& [table, cells] : row.details) {
    append_text(line, table);
    line += {'\t', kDetailField, '\t'};
    append_cells(line, cells);
  }
  return line += kEndOfRow;
}

Row parse_row_line(std::string_view line) {
  Row row;
  Cells* cells = &row.cells;
  while (line != kEndOfRow) {
    std::string name = field_text(take_field(line));
    if (const std::string_view field = take_field(line); field.starts_with(kDetailField)) {
      cells = &row.details.emplace_back(Row::Detail{std::move(name)}).cells;
    } else {
      cells->push_back({std::move(name), field_value(field)});
    }
  }
  return row;
}

}  // namespace gcnsim::tools
