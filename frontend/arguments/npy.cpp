#include "frontend/arguments/npy.h"

#include <fmt/format.h>

#include <algorithm>

#include "frontend/support/binary.h"
#include "frontend/support/byte_size.h"
#include "frontend/support/files.h"
#include "frontend/support/strings.h"
#include "isa/memory/address_space.h"
#include "sim/arithmetic.h"

namespace gcnsim::frontend {

namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr std::size_t kNpyLengthOffset = kNpyMagic.size() + 2;
constexpr std::uint8_t kLatestNpyVersion = 3;

struct NpyLayout {
  ArrayFormat format;
  std::uint64_t data_offset = 0;
  bool is_big_endian = false;
  bool is_fortran_order = false;
};

// `descr` is such as "<f4".
ArrayFormat parse_dtype(std::string_view descr) {
  ArrayFormat format;
  if (descr.size() >= 3 && contains("<>|=", descr.substr(0, 1))) {
    format.complex = descr[1] == 'c';
    format.scalar.kind = format.complex ? ScalarType::Kind::kFloat : static_cast<ScalarType::Kind>(descr[1]);
    format.scalar.bytes = parse_number<std::uint32_t>(descr.substr(2)).value_or(0) / (format.complex ? 2 : 1);
    if (!format.scalar.name().empty()) return format;
  }
  throw InputError("its elements are not bools, integers, floats or complex numbers of up to 64 bits a part");
}

std::vector<std::uint64_t> parse_npy_shape(std::string_view header) {
  constexpr std::string_view kOpening = "'shape':(";
  std::vector<std::uint64_t> shape;
  bool is_sound = contains(header, kOpening);
  for (const std::string_view length : split(text_after(header, kOpening, ")"), ",L")) {
    if (length.empty()) continue;
    const auto number = parse_number<std::uint64_t>(length);
    is_sound = is_sound && number && shape.size() < kMaxNpyAxes;
    shape.push_back(number.value_or(0));
  }
  if (!is_sound) throw InputError("its header gives no valid shape");
  return shape;
}

std::string to_c_order(const NpyArray& array) {
  const std::vector<std::uint64_t>& shape = array.format.shape;
  const std::size_t element = array.format.element_bytes();
  std::string reordered(array.data.size(), '\0');
  for (std::size_t from = 0; from < array.data.size() / element; ++from) {
    std::size_t rest = from;
    std::size_t to = 0;
    for (const std::uint64_t length : shape) {
      to = to * length + rest % length;
      rest /= length;
    }
    std::memcpy(&reordered[to * element], &array.data[from * element], element);
  }
  return reordered;
}

// `start` is enough of the file to hold any header.
NpyLayout parse_npy_layout(std::string_view start, std::uint64_t file_bytes) {
  if (!start.starts_with(kNpyMagic)) throw InputError("it is not a NumPy .npy file, as numpy.save writes");
  const auto version = read_at<std::uint8_t>(start, kNpyMagic.size());
  if (version < 1 || version > kLatestNpyVersion)
    throw InputError(fmt::format("it is of .npy version {}; this gcnsim reads 1 to {}", version, kLatestNpyVersion));
  const std::uint64_t header_offset = kNpyLengthOffset + (version == 1 ? 2 : 4);
  const std::uint64_t header_bytes =
      version == 1 ? read_at<std::uint16_t>(start, kNpyLengthOffset) : read_at<std::uint32_t>(start, kNpyLengthOffset);
  if (header_offset + header_bytes > kMaxNpyHeaderBytes)
    throw InputError(fmt::format("its header is larger than the limit of {}", byte_size(kMaxNpyHeaderBytes)));
  std::string header(slice(start, header_offset, header_bytes));
  std::erase(header, ' ');
  std::ranges::replace(header, '"', '\'');

  const std::string_view descr = text_after(header, "'descr':'", "'");
  const std::string_view order = trimmed(text_after(header, "'fortran_order':", ",}"));
  NpyLayout layout{parse_dtype(descr), header_offset + header_bytes, descr.starts_with('>'), order == "True"};
  if (order != "True" && order != "False") throw InputError("its header gives no valid fortran_order");
  layout.format.shape = parse_npy_shape(header);
  if (const std::uint64_t data_bytes = file_bytes - layout.data_offset; data_bytes != layout.format.bytes())
    throw InputError(
        fmt::format("it holds {} bytes of data, but its shape needs {}", data_bytes, layout.format.bytes()));
  return layout;
}

NpyLayout read_npy_layout(const std::filesystem::path& path) {
  const std::uint64_t file_bytes = checked_file_size(path, isa::AddressSpace::kMaxBufferBytes + kMaxNpyHeaderBytes);
  return parse_npy_layout(read_file_part(path, 0, kMaxNpyHeaderBytes), file_bytes);
}

NpyArray to_device_layout(const NpyLayout& layout, std::string data) {
  NpyArray array{layout.format, std::move(data)};
  if (array.data.size() != array.format.bytes()) throw InputError("it changed while it was read");
  if (layout.is_big_endian)
    for (auto scalar = array.data.begin(); scalar != array.data.end(); scalar += array.format.scalar.bytes)
      std::reverse(scalar, scalar + array.format.scalar.bytes);
  if (layout.is_fortran_order) array.data = to_c_order(array);
  return array;
}

}  // namespace

std::uint64_t ArrayFormat::bytes() const {
  std::uint64_t total = element_bytes();
  for (const std::uint64_t length : shape)
    if (__builtin_mul_overflow(total, length, &total) || total > isa::AddressSpace::kMaxBufferBytes)
      throw InputError(
          fmt::format("it is larger than the limit of {} for a buffer", byte_size(isa::AddressSpace::kMaxBufferBytes)));
  return total;
}

bool is_npy_file(const std::filesystem::path& path) { return extension_of(path) == ".npy"; }

NpyArray parse_npy(std::string file) {
  const NpyLayout layout = parse_npy_layout(file, file.size());
  file.erase(0, layout.data_offset);
  return to_device_layout(layout, std::move(file));
}

NpyArray read_npy(const std::filesystem::path& path) {
  const NpyLayout layout = read_npy_layout(path);
  return to_device_layout(layout, read_file_part(path, layout.data_offset, layout.format.bytes()));
}

ArrayFormat read_npy_format(const std::filesystem::path& path) { return read_npy_layout(path).format; }

std::string npy_header(const ArrayFormat& format) {
  constexpr std::size_t kHeaderOffset = kNpyLengthOffset + 2;
  constexpr std::size_t kDataAlignment = 64;
  std::string header =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                  format.scalar.bytes == 1 ? '|' : '<', format.complex ? 'c' : static_cast<char>(format.scalar.kind),
                  format.element_bytes(), fmt::join(format.shape, ", "), format.shape.size() == 1 ? "," : "");
  header.resize(sim::round_up(kHeaderOffset + header.size() + 1, kDataAlignment) - kHeaderOffset, ' ');
  header.back() = '\n';
  const std::string version_and_length{1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  return std::string(kNpyMagic) + version_and_length + header;
}

void write_npy(const std::filesystem::path& path, const ArrayFormat& format, std::span<const std::byte> data) {
  write_file_atomically(path, {npy_header(format), as_text(data)});
}

}  // namespace gcnsim::frontend
