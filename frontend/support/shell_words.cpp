#include "frontend/support/shell_words.h"

#include <boost/program_options/parsers.hpp>

#include "isa/error.h"

namespace gcnsim::frontend {

std::vector<std::string> split_words(std::string_view text) try {
  return boost::program_options::split_unix(std::string(text), " \t\r\n");
} catch (const std::runtime_error& error) {
  throw InputError(error.what());
}

}  // namespace gcnsim::frontend
