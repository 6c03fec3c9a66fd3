#include "frontend/support/strings.h"

#include <algorithm>

namespace gcnsim::frontend {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered)
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  return lowered;
}

std::string plain_text(std::string text) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  text = replaced(std::move(text), "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  return text;
}

std::string replaced(std::string text, std::string_view part, std::string_view replacement) {
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = 0; (at = text.find(part, done)) != text.npos; done = at + part.size())
    result.append(text, done, at - done).append(replacement);
  if (done == 0) return text;
  return result.append(text, done);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (std::size_t end = 0; end != text.npos; text.remove_prefix(end + 1)) {
    end = text.find_first_of(separators);
    pieces.push_back(trimmed(text.substr(0, end)));
  }
  return pieces;
}

std::vector<std::string_view> split_list(std::string_view text) {
  std::vector<std::string_view> pieces;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (contains("(<[{", text.substr(i, 1))) ++depth;
    if (contains(")>]}", text.substr(i, 1))) --depth;
    if (text[i] != ',' || depth != 0) continue;
    pieces.push_back(trimmed(text.substr(start, i - start)));
    start = i + 1;
  }
  if (!text.empty()) pieces.push_back(trimmed(text.substr(start)));
  return pieces;
}

std::string_view text_after(std::string_view text, std::string_view opening, std::string_view closers) {
  const std::size_t start = text.find(opening);
  if (start == text.npos) return {};
  text.remove_prefix(start + opening.size());
  return text.substr(0, text.find_first_of(closers));
}

}  // namespace gcnsim::frontend
