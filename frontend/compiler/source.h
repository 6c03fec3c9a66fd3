#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace gcnsim::frontend {

enum class Language : std::uint8_t { kOpenCl, kHip, kIr };

struct Source {
  Language language = Language::kOpenCl;
  std::filesystem::path path;
  std::optional<std::string> text;  // if present, the path is only its name in messages
  bool is_self_contained = false;   // it includes nothing, so no run of the preprocessor need look for changes
};

inline constexpr std::string_view kSourceInMemory = "<source>";

// A text that includes no files.
inline Source source_in_memory(Language language, std::string text) {
  return {language, kSourceInMemory, std::move(text), true};
}

// A preprocessor line that makes messages and line tables credit what follows to `path`.
std::string line_marker(const std::filesystem::path& path);

}  // namespace gcnsim::frontend
