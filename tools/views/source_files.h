#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/code_object/source_lines.h"

namespace gcnsim::tools {

std::string place(const frontend::SourceLine& source);  // "gemm.cl:12"

// A kernel's source files, each read once, for quoting.
class SourceFiles {
 public:
  // Empty if the file no longer exists.
  const std::vector<std::string>& lines_of(const std::string& file);
  // Without its indentation. Empty if the file has no such line.
  std::string_view text_of(const frontend::SourceLine& source);

 private:
  std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace gcnsim::tools
