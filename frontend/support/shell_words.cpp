#include "frontend/support/shell_words.h"

#include <boost/program_options/parsers.hpp>

#include "isa/error.h"

namespace gcnsim::frontend {

std::vector<std::string> split_words(std::string_view text) try {
  // Boost accepts an unclosed quote. To detect one, this appends a word and checks that it comes out on its own.
  const std::string further = "end";
  std::vector<std::string> words = boost::program_options::split_unix(std::string(text) + ' ' + further, " \t\r\n");
  if (words.back() != further) throw InputError("a quote is never closed, or a backslash has nothing after it");
  words.pop_back();
  return words;
} catch (const std::runtime_error& error) {
  throw InputError(error.what());
}

}  // namespace gcnsim::frontend
