#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>

#include "frontend/support/hash.h"
#include "frontend/support/limits.h"

namespace gcnsim::frontend {

// Throws InputError if it is missing, not a regular file or larger than `max_bytes`.
std::uint64_t checked_file_size(const std::filesystem::path& path, std::uint64_t max_bytes = UINT64_MAX);

// Up to `count` bytes from `offset` on. Throws InputError if it is missing, unreadable or not a regular file.
std::string read_file_part(const std::filesystem::path& path, std::uint64_t offset, std::uint64_t count);

// Reads a whole file. Throws as checked_file_size and read_file_part do.
std::string read_file(const std::filesystem::path& path, std::uint64_t max_bytes);

// Reads a whole file and passes it through plain_text. Also throws if it is not text.
std::string read_text_file(const std::filesystem::path& path, std::uint64_t max_bytes = kMaxTextFileBytes);

// Hashes a file of any size. Throws as read_file does.
Hash hash_file(const std::filesystem::path& path);

// Writes the pieces in order. Readers see the old file or the whole new one. Throws InputError.
void write_file_atomically(const std::filesystem::path& path, std::initializer_list<std::string_view> pieces);

// The file's extension in lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

}  // namespace gcnsim::frontend
