#include "tools/views/source_files.h"

#include <fmt/core.h>

#include <filesystem>
#include <sstream>

#include "frontend/support/files.h"
#include "frontend/support/strings.h"

namespace gcnsim::tools {

std::string place(const frontend::SourceLine& source) {
  return fmt::format("{}:{}", std::filesystem::path(source.file).filename().string(), source.line);
}

const std::vector<std::string>& SourceFiles::lines_of(const std::string& file) {
  const auto [entry, is_new] = files_.try_emplace(file);
  if (!is_new || !std::filesystem::is_regular_file(file)) return entry->second;
  std::istringstream text(frontend::read_text_file(file));
  for (std::string line; std::getline(text, line);) entry->second.push_back(line);
  return entry->second;
}

std::string_view SourceFiles::text_of(const frontend::SourceLine& source) {
  const std::vector<std::string>& lines = lines_of(source.file);
  const std::size_t index = source.line - 1;
  return index < lines.size() ? frontend::trimmed(lines[index]) : std::string_view();
}

}  // namespace gcnsim::tools
