#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What launch, device, study and lesson files share. It brings in toml++, so only their readers include it.
namespace gcnsim::frontend {

struct TomlFormat {
  std::string_view kind;  // "launch"
  int version;            // what the key `format` must say, if it is there
};

// Every node remembers `path`, for messages. Throws InputError.
toml::table parse_toml(std::string_view text, const std::filesystem::path& path, TomlFormat format);

// "study.toml:12"
std::string place_of(const toml::node& node);
[[noreturn]] void refuse_at(const toml::node& node, std::string_view cause);
// "unknown key 'globl'; did you mean 'global'?"
std::string unknown_key(std::string_view key, std::span<const std::string> known);

struct TomlEntry {
  std::string key;
  const toml::node* node;
};
std::vector<TomlEntry> in_file_order(const toml::table& table);
// Lists entries through inner tables too, with dotted keys: TOML reads `simd.vgprs = 512` as a table in a table.
std::vector<TomlEntry> dotted_entries(const toml::table& table);

// In quotes, with escapes.
std::string toml_string(std::string_view text);

}  // namespace gcnsim::frontend
