#include "frontend/support/files.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "frontend/support/byte_size.h"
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

std::uint64_t checked_file_size(const std::filesystem::path& path, std::uint64_t max_bytes) {
  if (path.empty()) throw InputError("the name of a file is empty");
  std::error_code error;
  if (std::filesystem::is_other(path, error))
    throw InputError(fmt::format("cannot read {}: it is a pipe or a device, not a file", path.string()));
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) refuse_file("read", path, error);
  if (size > max_bytes)
    throw InputError(fmt::format("{} is larger than the limit of {}", path.string(), byte_size(max_bytes)));
  return size;
}

std::string read_file_part(const std::filesystem::path& path, std::uint64_t offset, std::uint64_t count) {
  const std::uint64_t size = checked_file_size(path);
  std::string part(std::min(count, size - std::min(offset, size)), '\0');
  std::ifstream stream(path, std::ios::binary);
  if (!stream.seekg(static_cast<std::streamoff>(offset)).read(part.data(), std::ssize(part)))
    refuse_file("read", path, last_system_error());
  return part;
}

std::string read_file(const std::filesystem::path& path, std::uint64_t max_bytes) {
  return read_file_part(path, 0, checked_file_size(path, max_bytes));
}

std::string read_text_file(const std::filesystem::path& path, std::uint64_t max_bytes) {
  std::string text = plain_text(read_file(path, max_bytes));
  if (const std::size_t zero = text.find('\0'); zero != text.npos)
    throw InputError(fmt::format("{}:{}: a zero byte shows that the file is binary or UTF-16; save it as UTF-8 text",
                                 path.string(), std::ranges::count(std::string_view(text).substr(0, zero), '\n') + 1));
  return text;
}

Hash hash_file(const std::filesystem::path& path) {
  constexpr std::uintmax_t kBlockBytes = 1 << 20;
  const std::uint64_t size = checked_file_size(path);
  Hash hash;
  for (std::uint64_t offset = 0; offset < size; offset += kBlockBytes)
    hash.add(read_file_part(path, offset, kBlockBytes));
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
