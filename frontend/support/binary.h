#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "isa/error.h"

// Values as bytes. Reads are checked, since files may be damaged.
namespace gcnsim::frontend {

inline std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t count) {
  if (offset > bytes.size() || count > bytes.size() - offset) throw InputError("the file is truncated or damaged");
  return bytes.substr(offset, count);
}

// Little-endian, as are the host and the GPU.
template <typename T>
T read_at(std::string_view bytes, std::uint64_t offset) {
  T value;
  slice(bytes, offset, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

template <typename T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};  // NOLINT(bugprone-sizeof-expression): handles too
}

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace gcnsim::frontend
