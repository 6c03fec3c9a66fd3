#include "frontend/arguments/npy.h"

#include <fmt/format.h>

#include <algorithm>

#include "frontend/support/binary.h"
#include "frontend/support/files.h"
#include "frontend/support/strings.h"
#include "isa/memory/address_space.h"
#include "sim/arithmetic.h"

namespace gcnsim::frontend {

namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr std::size_t kNpyLengthOffset = kNpyMagic.size() + 2;
constexpr std::size_t kMaxNpyAxes = 64;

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

}  // namespace

std::uint64_t ArrayFormat::bytes() const {
  std::uint64_t total = element_bytes();
  for (const std::uint64_t length : shape)
    if (__builtin_mul_overflow(total, length, &total) || total > isa::AddressSpace::kMaxBufferBytes)
      throw InputError(fmt::format("it is larger than the limit of {} GiB", isa::AddressSpace::kMaxBufferBytes >> 30));
  return total;
}

NpyArray parse_npy(std::string file) {
  if (!file.starts_with(kNpyMagic)) throw InputError("it is not a NumPy .npy file");
  const bool is_version_1 = read_at<std::uint8_t>(file, kNpyMagic.size()) == 1;
  const std::size_t header_offset = kNpyLengthOffset + (is_version_1 ? 2 : 4);
  const std::size_t header_bytes =
      is_version_1 ? read_at<std::uint16_t>(file, kNpyLengthOffset) : read_at<std::uint32_t>(file, kNpyLengthOffset);
  std::string header(slice(file, header_offset, header_bytes));
  std::erase(header, ' ');
  std::ranges::replace(header, '"', '\'');

  const std::string_view descr = text_after(header, "'descr':'", "'");
  NpyArray array{parse_dtype(descr), std::move(file)};
  array.format.shape = parse_npy_shape(header);
  array.data.erase(0, header_offset + header_bytes);
  if (array.data.size() != array.format.bytes())
    throw InputError(
        fmt::format("it holds {} bytes of data, but its shape needs {}", array.data.size(), array.format.bytes()));

  if (descr.starts_with('>'))
    for (auto scalar = array.data.begin(); scalar != array.data.end(); scalar += array.format.scalar.bytes)
      std::reverse(scalar, scalar + array.format.scalar.bytes);
  if (contains(header, "'fortran_order':True")) array.data = to_c_order(array);
  return array;
}

NpyArray read_npy(const std::filesystem::path& path) {
  return parse_npy(read_file(path, isa::AddressSpace::kMaxBufferBytes));
}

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
