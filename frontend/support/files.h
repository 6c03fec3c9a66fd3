#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>

#include "frontend/support/hash.h"

namespace gcnsim::frontend {

inline constexpr std::uint64_t kMaxTextFileBytes = std::uint64_t{64} << 20;

// Throws InputError if it is missing, unreadable, not a regular file or larger than `max_bytes`.
std::string read_file(const std::filesystem::path& path, std::uint64_t max_bytes);

// The same, without a byte-order mark or carriage returns.
std::string read_text_file(const std::filesystem::path& path);

// Of a file of any size. Throws as read_file does.
Hash hash_file(const std::filesystem::path& path);

// Writes the pieces in order. Readers see the old file or the whole new one. Throws InputError.
void write_file_atomically(const std::filesystem::path& path, std::initializer_list<std::string_view> pieces);

// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

}  // namespace gcnsim::frontend
