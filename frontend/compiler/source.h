#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace gcnsim::frontend {

enum class Language : std::uint8_t { kOpenCl, kHip, kIr };

struct Source {
  Language language = Language::kOpenCl;
  std::filesystem::path path;
  std::optional<std::string> text;  // if present, the path is only its name in messages
};

// A preprocessor line that makes messages and line tables credit what follows to `path`.
std::string line_marker(const std::filesystem::path& path);

}  // namespace gcnsim::frontend
