#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Text handling that no locale affects.
namespace gcnsim::frontend {

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);
// Without a byte-order mark, and with every kind of line end as '\n'.
std::string plain_text(std::string text);
std::string replaced(std::string text, std::string_view part, std::string_view replacement);

// Cuts at each of the separators, and trims the pieces. Empty pieces stay.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

// Cuts at the commas outside all brackets, and trims the pieces. Empty text has none.
std::vector<std::string_view> split_list(std::string_view text);

// What lies between the first `opening` and the next of the `closers` or the end; empty without an `opening`.
std::string_view text_after(std::string_view text, std::string_view opening, std::string_view closers);

// Nothing unless all of the text is a number that fits. `format` is from_chars' base or notation.
template <typename Number, typename... Format>
std::optional<Number> parse_number(std::string_view text, Format... format) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, format...);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace gcnsim::frontend
