#include "frontend/compiler/option_words.h"

#include "frontend/support/strings.h"
#include "isa/error.h"

namespace gcnsim::frontend {

namespace {

constexpr std::string_view kOptionBlanks = " \t\r\n";

// A backslash before a letter or a digit is kept, since it is a C escape such as \n.
void take_character(std::string_view& text, std::string& word) {
  const bool is_escape =
      text.size() > 1 && text[0] == '\\' && contains(" \t\r\n\"'\\()[]{}<>|&;$`*?#~!,=", text.substr(1, 1));
  if (is_escape) text.remove_prefix(1);
  word += text.front();
  text.remove_prefix(1);
}

void take_double_quoted(std::string_view& text, std::string& word) {
  for (text.remove_prefix(1); !text.starts_with('"'); text.remove_prefix(1)) {
    if (text.empty()) throw InputError("a quote is never closed");
    if (text.starts_with("\\\"") || text.starts_with("\\\\")) text.remove_prefix(1);
    word += text.front();
  }
  text.remove_prefix(1);
}

void take_from_apostrophe(std::string_view& text, std::string& word) {
  const std::size_t closing = text.find('\'', text.starts_with("'\\") ? 3 : 1);
  const std::string_view inside = closing == text.npos ? "" : text.substr(1, closing - 1);
  const bool is_character = inside.size() == (inside.starts_with('\\') ? 2 : 1);
  // Treats the apostrophes as shell quotes if the value has blanks, since a driver would cut it in two otherwise.
  const bool is_long_value = word.ends_with('=') && !is_character && inside.find_first_of(kOptionBlanks) != inside.npos;
  if (closing != text.npos && (word.empty() || word == "-I" || word == "-D" || is_long_value)) {
    word += inside;
    text.remove_prefix(closing + 1);
  } else {
    const std::size_t length = is_character ? closing + 1 : 1;
    word += text.substr(0, length);
    text.remove_prefix(length);
  }
}

}  // namespace

std::vector<std::string> split_build_options(std::string_view text) {
  std::vector<std::string> words;
  for (; !text.empty(); text.remove_prefix(text.empty() ? 0 : 1)) {
    std::string word;
    while (!text.empty() && !contains(kOptionBlanks, text.substr(0, 1)))
      (text[0] == '"' ? take_double_quoted : text[0] == '\'' ? take_from_apostrophe : take_character)(text, word);
    if (!word.empty()) words.push_back(std::move(word));
  }
  return words;
}

}  // namespace gcnsim::frontend
