#include "frontend/support/files.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "frontend/support/draft_file.h"
#include "frontend/support/strings.h"
#include "isa/error.h"

namespace gcnsim::frontend {

namespace {

[[noreturn]] void refuse_file(std::string_view action, const std::filesystem::path& path, std::error_code cause) {
  throw InputError(fmt::format("cannot {} {}: {}", action, path.string(), cause.message()));
}

std::error_code last_system_error() { return {errno, std::generic_category()}; }

}  // namespace

std::string read_file(const std::filesystem::path& path, std::uint64_t max_bytes) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) refuse_file("read", path, error);
  if (size > max_bytes)
    throw InputError(fmt::format("{} is larger than the limit of {} MiB", path.string(), max_bytes >> 20));
  std::string contents(size, '\0');
  std::ifstream stream(path, std::ios::binary);
  if (!stream.read(contents.data(), static_cast<std::streamsize>(size))) refuse_file("read", path, last_system_error());
  return contents;
}

std::string read_text_file(const std::filesystem::path& path) { return plain_text(read_file(path, kMaxTextFileBytes)); }

Hash hash_file(const std::filesystem::path& path) {
  constexpr std::uintmax_t kBlockBytes = 1 << 20;
  std::error_code error;
  std::uintmax_t left = std::filesystem::file_size(path, error);
  if (error) refuse_file("read", path, error);
  std::ifstream stream(path, std::ios::binary);
  Hash hash;
  for (std::string block; left != 0; left -= block.size()) {
    block.resize(std::min(left, kBlockBytes));
    if (!stream.read(block.data(), std::ssize(block))) refuse_file("read", path, last_system_error());
    hash.add(block);
  }
  return hash;
}

void write_file_atomically(const std::filesystem::path& path, std::initializer_list<std::string_view> pieces) try {
  const DraftFile draft(path);
  draft.write(pieces);
  draft.commit();
} catch (const std::system_error& error) {
  refuse_file("write", path, error.code());
}

std::string extension_of(const std::filesystem::path& path) { return lower_case(path.extension().string()); }

}  // namespace gcnsim::frontend
