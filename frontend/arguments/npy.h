#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "frontend/code_object/value_type.h"

namespace gcnsim::frontend {

struct ArrayFormat {
  ScalarType scalar;
  bool complex = false;  // each element is a pair of scalars
  std::vector<std::uint64_t> shape;

  std::uint32_t element_bytes() const { return scalar.bytes * (complex ? 2 : 1); }
  // Throws InputError if no buffer can be this large.
  std::uint64_t bytes() const;
};

// An array in C order and little-endian, whatever layout its file has.
struct NpyArray {
  ArrayFormat format;
  std::string data;
};

bool is_npy_file(const std::filesystem::path& path);

// What precedes the data in a file.
std::string npy_header(const ArrayFormat& format);

// These throw InputError.
NpyArray parse_npy(std::string file);
NpyArray read_npy(const std::filesystem::path& path);
// Reads no more than the header.
ArrayFormat read_npy_format(const std::filesystem::path& path);
void write_npy(const std::filesystem::path& path, const ArrayFormat& format, std::span<const std::byte> data);

}  // namespace gcnsim::frontend
