#include "frontend/launch/output_comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include "frontend/arguments/fillers.h"
#include "frontend/support/binary.h"
#include "isa/error.h"
#include "isa/host/numbers.h"

namespace gcnsim::frontend {
namespace {

// The same part of both buffers.
struct ComparedPart {
  std::uint64_t offset;
  std::string_view found;
  std::string_view expected;
};

double float_at(std::string_view bytes, std::size_t offset, ScalarType type) {
  if (type.bytes == sizeof(double)) return read_at<double>(bytes, offset);
  return type.bytes == sizeof(float) ? read_at<float>(bytes, offset)
                                     : static_cast<float>(read_at<isa::Float16>(bytes, offset));
}

double usual_tolerance(ScalarType type) {
  if (type.bytes == sizeof(double)) return 1e-10;
  return type.bytes == sizeof(float) ? 1e-4 : 1e-2;
}

// A sum that nearly cancels is as uncertain as its neighbours. The median is not swayed by a few huge values.
double typical_size(std::span<const ComparedPart> parts, ScalarType type) {
  constexpr std::size_t kStride = 61;
  std::vector<double> sizes;
  for (const ComparedPart& part : parts)
    for (std::size_t at = 0; at + type.bytes <= part.expected.size(); at += kStride * type.bytes)
      if (const double size = std::abs(float_at(part.expected, at, type)); std::isnormal(size)) sizes.push_back(size);
  if (sizes.empty()) return 0;
  const auto middle = sizes.begin() + (std::ssize(sizes) - 1) / 2;
  std::ranges::nth_element(sizes, middle);
  return *middle;
}

std::optional<std::string> compare_parts(const std::string& name, std::span<const ComparedPart> parts, ScalarType type,
                                         const Tolerance& tolerance) {
  const double typical = type.is_float() ? typical_size(parts, type) : 0;
  const double relative = tolerance.relative.value_or(usual_tolerance(type));
  double total = 0;
  const auto agree = [&](double found, double expected) {
    if (found == expected || (std::isnan(found) && std::isnan(expected))) return true;
    const double gap = std::abs(found - expected);
    if (!std::isfinite(gap)) return false;
    if (tolerance.total) return (total += gap) <= *tolerance.total;
    return gap <= std::max(tolerance.absolute, relative * std::max(std::abs(expected), typical));
  };
  for (const auto& [offset, found, expected] : parts) {
    if (found == expected) continue;
    for (std::size_t at = 0; at + type.bytes <= found.size(); at += type.bytes) {
      if (type.is_float() ? agree(float_at(found, at, type), float_at(expected, at, type))
                          : found.substr(at, type.bytes) == expected.substr(at, type.bytes))
        continue;
      const auto text = [&](std::string_view bytes) {
        return value_text(bytes.substr(at, type.bytes), ValueType::of(type));
      };
      return fmt::format("{}[{}] is {}, not {}", name,
                         static_cast<std::int64_t>(offset + at) / std::int64_t{type.bytes}, text(found),
                         text(expected));
    }
  }
  return std::nullopt;
}

std::string_view part_of(const Output& output, std::uint64_t offset, std::uint64_t bytes) {
  return as_text(output.owner.memory().bytes(output.buffer.address + offset, bytes));
}

}  // namespace

std::optional<std::string> first_difference(const Output& found, const Output& expected, const Tolerance& tolerance) {
  const std::string name = expected.buffer.name();
  if (found.buffer.room != expected.buffer.room)
    return fmt::format("{} has {} bytes, not {}", name, found.buffer.room, expected.buffer.room);
  std::map<std::uint64_t, std::uint64_t> written;
  for (const Output* output : {&found, &expected})
    output->owner.for_each_written_part(output->buffer,
                                        [&](std::uint64_t offset, auto bytes) { written[offset] = bytes.size(); });
  std::vector<ComparedPart> parts;
  for (const auto& [offset, bytes] : written)
    parts.push_back({offset, part_of(found, offset, bytes), part_of(expected, offset, bytes)});
  return compare_parts(name, parts, expected.buffer.value.format.scalar, tolerance);
}

std::optional<std::string> first_difference(const Output& found, const BufferValue& expected,
                                            const Tolerance& tolerance) {
  const std::string name = found.buffer.name();
  const ScalarType type = expected.format.scalar;
  if (const ScalarType own = found.buffer.value.format.scalar; own != type && own != kRawByte)
    throw InputError(
        fmt::format("the reference for {} holds {}, but the buffer holds {}", name, type.name(), own.name()));
  if (!expected.bytes && !found.buffer.value.bytes)
    throw InputError(fmt::format("the reference for {} needs a length", name));
  const std::uint64_t size = expected.bytes.value_or(found.buffer.room);
  if (size > found.buffer.room)
    throw InputError(
        fmt::format("the reference for {} has {} bytes, but the buffer has {}", name, size, found.buffer.room));
  std::vector<std::byte> bytes(size);
  fill_or_clear(expected.filler, 0, bytes);
  const ComparedPart whole{0, part_of(found, 0, size), as_text(bytes)};
  return compare_parts(name, {&whole, 1}, type, tolerance);
}

}  // namespace gcnsim::frontend
