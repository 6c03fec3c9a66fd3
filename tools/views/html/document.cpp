#include "tools/views/html/document.h"

#include <fmt/format.h>

#include <array>

#include "frontend/support/built_in_file.h"

namespace gcnsim::tools {
namespace {

constexpr auto kPageFiles = std::to_array<frontend::BuiltInFile>({
#include "page_files.inc"
});

std::string page_files_ending(std::string_view extension) {
  std::string text;
  for (const frontend::BuiltInFile& file : kPageFiles) {
    if (file.extension == extension) text += file.text;
  }
  return text;
}

}  // namespace

std::string html_document(std::string_view json) {
  // Escapes '<', which JSON has only inside strings, so that no text can end the script element or open a comment.
  std::string inert;
  for (const char letter : json) inert += letter == '<' ? "\\u003c" : std::string_view(&letter, 1);
  return fmt::format(fmt::runtime(page_files_ending(".html")), fmt::arg("style", page_files_ending(".css")),
                     fmt::arg("script", page_files_ending(".js")), fmt::arg("data", inert));
}

}  // namespace gcnsim::tools
