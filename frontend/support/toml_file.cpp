#include "frontend/support/toml_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "frontend/support/limits.h"
#include "frontend/support/place.h"
#include "frontend/support/strings.h"
#include "frontend/support/suggestion.h"

namespace gcnsim::frontend {

namespace {

std::string line_in(const std::filesystem::path& path, std::size_t line) {
  return fmt::format("{}:{}", path.string(), line);
}

// The length of the string that `text` starts with, including its quotes.
std::size_t quoted_length(std::string_view text) {
  const char quote = text.front();
  const std::string three(3, quote);
  const std::string_view closer = text.substr(0, text.starts_with(three) ? 3 : 1);
  std::size_t end = closer.size();
  while (end < text.size() && !text.substr(end).starts_with(closer)) end += quote == '"' && text[end] == '\\' ? 2 : 1;
  // A string in three quotes may end in one or two more.
  return closer == three ? text.find_first_not_of(quote, end) : end + 1;
}

// Strips comments and refuses long dotted keys before toml++ sees the text. It refuses a comment that is not UTF-8, and
// recurses for each part of a dotted key, which can overflow the stack.
std::string fit_for_parser(std::string_view text, const std::filesystem::path& path) {
  std::string kept;
  for (int key_parts = 1; !text.empty();) {
    const char first = text.front();
    const std::size_t length = first == '#' ? text.find('\n') : first == '"' || first == '\'' ? quoted_length(text) : 1;
    const std::string_view piece = text.substr(0, length);
    text.remove_prefix(piece.size());
    if (first != '#') kept += piece;
    if (contains("=,\n", {&first, 1})) key_parts = 1;
    if (first == '.' && ++key_parts > kMaxTomlKeyParts)
      throw InputError(with_place(line_in(path, std::ranges::count(kept, '\n') + 1),
                                  fmt::format("a key passes the limit of {} dotted parts", kMaxTomlKeyParts)));
  }
  return kept;
}

}  // namespace

toml::table parse_toml(std::string_view text, const std::filesystem::path& path, TomlFormat format) try {
  toml::table root = toml::parse(fit_for_parser(text, path), path.string());
  const toml::node* version = root.get("format");
  if (version != nullptr && !version->is_integer()) refuse_at(*version, "format takes a whole number, without quotes");
  if (version != nullptr && version->as_integer()->get() != format.version)
    refuse_at(*version, fmt::format("this gcnsim reads {} files of format {}", format.kind, format.version));
  return root;
} catch (const toml::parse_error& error) {
  throw InputError(with_place(line_in(path, error.source().begin.line), error.description()));
}

std::string place_of(const toml::node& node) {
  const toml::source_region& source = node.source();
  return line_in(source.path ? *source.path : "", source.begin.line);
}

void refuse_at(const toml::node& node, std::string_view cause) { throw InputError(with_place(place_of(node), cause)); }

std::string unknown_key(std::string_view key, std::span<const std::string> known) {
  return fmt::format("unknown key '{}'{}", key, suggestion(key, known));
}

std::vector<TomlEntry> in_file_order(const toml::table& table) {
  std::vector<TomlEntry> entries;
  for (const auto& [key, node] : table) entries.push_back({std::string(key.str()), &node});
  std::ranges::sort(entries, {}, [](const TomlEntry& entry) {
    return std::pair(entry.node->source().begin.line, entry.node->source().begin.column);
  });
  return entries;
}

std::vector<TomlEntry> dotted_entries(const toml::table& table) {
  std::vector<TomlEntry> entries;
  for (const TomlEntry& entry : in_file_order(table)) {
    if (const toml::table* inner = entry.node->as_table()) {
      for (const auto& [key, node] : dotted_entries(*inner)) entries.push_back({entry.key + '.' + key, node});
    } else {
      entries.push_back(entry);
    }
  }
  return entries;
}

std::string toml_string(std::string_view text) {
  std::ostringstream quoted;
  quoted << toml::toml_formatter(toml::value<std::string>(text), toml::format_flags::allow_unicode_strings);
  return quoted.str();
}

}  // namespace gcnsim::frontend
