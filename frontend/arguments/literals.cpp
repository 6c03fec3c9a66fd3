#include "frontend/arguments/literals.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>
#include <cstring>

#include "frontend/arguments/placement.h"
#include "frontend/support/binary.h"
#include "frontend/support/strings.h"
#include "frontend/support/suggestion.h"
#include "isa/count_of.h"
#include "isa/error.h"
#include "isa/host/numbers.h"
#include "sim/arithmetic.h"

namespace gcnsim::frontend {

namespace {

std::optional<std::string> encode_float(std::string_view text, ScalarType type) {
  if (text.ends_with('f') && !text.ends_with("inf")) text.remove_suffix(1);
  // Parses a float directly, because going through double would round twice.
  if (type.bytes == sizeof(float)) {
    const auto number = parse_number<float>(text);
    return number ? std::optional(bytes_of(*number)) : std::nullopt;
  }
  const auto number = parse_number<double>(text);
  if (!number) return std::nullopt;
  if (type.bytes == sizeof(double)) return bytes_of(*number);
  const auto half = static_cast<isa::Float16>(*number);
  return std::isinf(static_cast<float>(half)) == std::isinf(*number) ? std::optional(bytes_of(half)) : std::nullopt;
}

std::optional<std::uint64_t> parse_magnitude(std::string_view text) {
  if (text == "true" || text == "false") return text == "true";
  if (text.starts_with("0x")) return parse_number<std::uint64_t>(text.substr(2), 16);
  if (const auto whole = parse_number<std::uint64_t>(text)) return whole;
  const double real = parse_number<double>(text).value_or(-1);  // 1e6
  if (real >= 0 && real < 0x1p53 && real == std::floor(real)) return static_cast<std::uint64_t>(real);
  return std::nullopt;
}

std::optional<std::string> encode_integer(std::string_view text, ScalarType type) {
  const bool is_negative = text.starts_with('-');
  const std::optional<std::uint64_t> magnitude = parse_magnitude(text.substr(is_negative ? 1 : 0));
  std::uint64_t most = type.kind == ScalarType::Kind::kBool ? 1 : ~std::uint64_t{0} >> (64 - 8 * type.bytes);
  const bool is_signed = type.kind == ScalarType::Kind::kSigned;
  if (is_negative) most = is_signed ? most / 2 + 1 : 0;
  // A hexadecimal number is a bit pattern, so it may set the sign bit.
  if (!is_negative && is_signed && !text.starts_with("0x")) most /= 2;
  if (!magnitude || *magnitude > most) return std::nullopt;
  return bytes_of(is_negative ? -*magnitude : *magnitude).substr(0, type.bytes);
}

std::string encode_scalar(std::string_view text, ScalarType type) {
  const std::string number = lower_case(text.substr(text.starts_with('+') ? 1 : 0));
  const auto bytes = type.is_float() ? encode_float(number, type) : encode_integer(number, type);
  if (!bytes) throw InputError(fmt::format("'{}' is not a value of type {}", text, type.name()));
  return *bytes;
}

// The field's bits, at their place in its unit.
std::string encode_number(std::string_view text, const ValueType::Field& field) {
  std::string bytes = encode_scalar(text, field.type);
  if (field.bits == 0) return bytes;
  std::uint64_t value = 0;
  std::memcpy(&value, bytes.data(), bytes.size());
  const bool has_sign = field.type.kind == ScalarType::Kind::kSigned && !text.starts_with("0x");
  const std::uint64_t magnitude =
      text.starts_with('-') && value != 0 ? ~value & (~0ULL >> (64 - 8 * bytes.size())) : value;
  if (static_cast<int>(std::bit_width(magnitude)) + (has_sign ? 1 : 0) > field.bits)
    throw InputError(fmt::format("'{}' does not fit in a bit-field of {}", text, count_of(field.bits, "bit")));
  return bytes_of(value << field.first_bit).substr(0, bytes.size());
}

// An integer as wide as a pointer may hold one too, but does not say what to make up.
void add_pointer(std::string_view text, std::uint64_t offset, const ValueType::Field* field, PointerTexts* pointers) {
  if (pointers == nullptr) throw InputError(fmt::format("'{}' is a pointer, which cannot be given here", text));
  if (field != nullptr && !field->is_pointer() &&
      (text == kMadeUpPointer || field->type.is_float() || field->type.bytes != sizeof(isa::Address)))
    throw InputError(fmt::format("'{}' stands for a pointer, but the kernel expects {}{}", text, field->type.name(),
                                 field->path.starts_with('.') ? " for " + field->path.substr(1) : ""));
  pointers->push_back({offset, std::string(text)});
}

std::string scalar_text(std::string_view bytes, ScalarType type) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), type.bytes);
  const std::uint32_t unused_bits = 64 - 8 * type.bytes;
  if (type.kind == ScalarType::Kind::kSigned)
    return fmt::to_string(static_cast<std::int64_t>(bits << unused_bits) >> unused_bits);
  if (!type.is_float()) return fmt::to_string(bits);
  if (type.bytes == sizeof(double)) return fmt::to_string(read_at<double>(bytes, 0));
  return fmt::to_string(type.bytes == sizeof(float) ? read_at<float>(bytes, 0)
                                                    : static_cast<float>(read_at<isa::Float16>(bytes, 0)));
}

// Braces only group; a struct is flattened anyway.
std::string without_braces(std::string_view text) {
  std::string flat(text);
  std::erase_if(flat, [](char letter) { return letter == '{' || letter == '}'; });
  return flat;
}

std::string decode_hex(std::string_view digits) {
  std::string bytes;
  for (; !digits.empty(); digits.remove_prefix(2)) {
    const auto byte = parse_number<std::uint8_t>(digits.substr(0, 2), 16);
    if (!byte || digits.size() < 2) throw InputError("hex: needs two hexadecimal digits for each byte");
    bytes += static_cast<char>(*byte);
  }
  return bytes;
}

// Refuses a type that differs from the declared one: "int:2" for a float would silently pass the wrong bits.
void check_named_types(const ValueType& named, std::size_t offset, const std::optional<ValueType>& declared) {
  if (!declared) return;
  for (const ValueType::Field& field : named.fields) {
    const ScalarType type = field.type;
    const ValueType::Field* wanted = declared->field_at(offset + field.offset);
    if (wanted == nullptr || (!type.is_float() && !wanted->type.is_float())) continue;
    if (type != wanted->type)
      throw InputError(fmt::format("the kernel expects {}, not {}", wanted->type.name(), type.name()));
  }
}

// Encodes "int:1, @a, float2:3,4" as C would lay out a struct of those members.
std::string encode_members(std::string_view text, const Expected& expected, PointerTexts* pointers) {
  std::vector<std::pair<ValueType, std::string>> members;
  for (const std::string_view piece : split(text, ",")) {
    if (describes_pointer(piece))
      members.emplace_back(ValueType::pointer_to({}), piece);
    else if (const std::size_t colon = piece.find(':'); colon != piece.npos)
      members.emplace_back(parse_type(piece.substr(0, colon), expected), piece.substr(colon + 1));
    else if (!members.empty() && !members.back().first.holds_pointers())
      members.back().second.append(",").append(piece);
    else
      throw InputError("give every member a type, as in {int:1, float:2.5} or {@a, int:64}");
  }
  std::string bytes;
  std::size_t widest = 1;
  for (const auto& [type, numbers] : members) {
    const std::size_t alignment = std::has_single_bit(type.bytes) ? type.bytes : type.fields.front().type.bytes;
    widest = std::max(widest, alignment);
    bytes.resize(sim::round_up(bytes.size(), alignment));
    if (describes_pointer(numbers)) {
      add_pointer(numbers, bytes.size(), expected.type ? expected.type->field_at(bytes.size()) : nullptr, pointers);
      bytes.resize(bytes.size() + type.bytes);
      continue;
    }
    check_named_types(type, bytes.size(), expected.type);
    bytes += encode_elements(numbers, type);
  }
  bytes.resize(sim::round_up(bytes.size(), widest));
  return bytes;
}

std::string encode_table(std::string_view entries, const Expected& expected, PointerTexts* pointers) {
  for (const std::string_view entry : split(entries, ","))
    if (!describes_pointer(entry))
      throw InputError(fmt::format(
          "'{}' is not a pointer; each is @NAME, @NAME[START:END], address:0xHEX, null, or _ for a made-up buffer",
          entry));
  return encode_members(entries, expected, pointers);
}

bool is_bare_integer(std::string_view text) {
  text = trimmed(text);
  return parse_number<std::int64_t>(text) || parse_number<std::uint64_t>(text) || text.starts_with("0x");
}

}  // namespace

bool describes_pointer(std::string_view text) {
  return text.starts_with('@') || text == kMadeUpPointer || text == "null" || describes_address(text);
}

bool describes_list(std::string_view text) {
  return !named_file(text) && (text.starts_with('{') || describes_table(text) ||
                               (contains(text, ",") && describes_pointer(split(text, ",").front())));
}

void copy_field(const ValueType::Field& field, std::string_view from, char* to) {
  const std::uint64_t mask = field.bits == 0 ? ~0ULL : ~0ULL >> (64 - field.bits) << field.first_bit;
  for (std::uint32_t i = 0; i < field.type.bytes; ++i) {
    const auto taken = static_cast<char>(mask >> 8 * i);
    to[i] = static_cast<char>((to[i] & ~taken) | (from[i] & taken));
  }
}

std::string struct_pattern(const ValueType& type) {
  std::vector<std::string> entries;
  for (const ValueType::Field& field : type.fields) {
    std::string& entry = entries.emplace_back();
    if (field.is_pointer()) {
      entry = field.pointee->kind == Pointee::Kind::kData ? kMadeUpPointer : "null";
      continue;
    }
    for (const unsigned char letter : field.path.substr(field.path.rfind('.') + 1))
      if (letter != '[' && letter != ']') entry += static_cast<char>(std::toupper(letter));
  }
  return fmt::format("{{{}}}", fmt::join(entries, ", "));
}

ValueType parse_type(std::string_view name, const Expected& expected) {
  if (const std::optional<ValueType> type = find_type(name, expected.dialect)) {
    const bool is_declared = expected.type && expected.type->fields == type->fields && type->fields.size() == 3;
    return is_declared ? *expected.type : *type;
  }
  const std::vector<std::string> names{"char", "uchar", "short", "ushort", "int",   "uint",
                                       "long", "ulong", "half",  "float",  "double"};
  throw InputError(fmt::format("'{}' is not a type{}\nThe types are {}, and vectors such as float4", name,
                               suggestion(name, names), fmt::join(names, ", ")));
}

std::string value_text(std::string_view bytes, const std::optional<ValueType>& declared) {
  std::string hex = fmt::format("hex:{:02x}", fmt::join(std::vector<std::uint8_t>(bytes.begin(), bytes.end()), ""));
  if (!declared || declared->bytes != bytes.size()) return hex;
  std::vector<std::string> numbers;
  for (const ValueType::Field& field : declared->fields)
    numbers.push_back(scalar_text(bytes.substr(field.offset), field.type));
  try {
    // Decimal text can lose bits: those of padding, a NaN's payload, or a bool's upper bits.
    const std::string text = fmt::to_string(fmt::join(numbers, ","));
    return encode_elements(text, *declared) == bytes ? text : hex;
  } catch (const InputError&) {
    return hex;
  }
}

void require_evident_type(std::string_view text, std::uint64_t bytes, bool looks_count) {
  const double number = parse_number<double>(text.substr(text.starts_with('+') ? 1 : 0)).value_or(0);
  const std::string_view real = ScalarType{ScalarType::Kind::kFloat, static_cast<std::uint32_t>(bytes)}.name();
  if (number == 0 || !std::isfinite(number) || number != std::floor(number) || real.empty()) return;
  if (looks_count && !contains(lower_case(text), "e")) return;
  throw InputError(
      fmt::format("the binary does not say whether this is an integer or a float\nWrite {0}:{2} or {1}:{2}",
                  ScalarType{ScalarType::Kind::kSigned, static_cast<std::uint32_t>(bytes)}.name(), real, text));
}

void require_no_grouped_thousands(std::string_view text, std::span<const std::string_view> pieces,
                                  std::string_view separated) {
  const auto is_group = [](std::string_view piece) {
    return piece.size() == 3 && piece[0] == '0' && parse_number<unsigned>(piece);
  };
  if (std::ranges::any_of(pieces.subspan(1), is_group))
    throw InputError(
        fmt::format("'{}' seems to group thousands, but a comma separates {}; leave it out", text, separated));
}

std::string encode_elements(std::string_view numbers, const ValueType& type, PointerTexts* pointers) {
  const std::string flat = without_braces(numbers);
  if (type.fields.empty() && trimmed(flat).empty()) return std::string(type.bytes, '\0');
  std::vector<std::string_view> values = split(flat, ",");
  require_no_grouped_thousands(numbers, values, "values");
  const std::size_t fields = type.fields.size();
  if (values.size() == 1) values.resize(fields, std::string_view(values[0]));
  if (fields == 0 || values.size() % fields != 0)
    throw InputError(type.holds_pointers()
                         ? fmt::format("its type has {} members, as in {}, but {} were given", fields,
                                       struct_pattern(type), values.size())
                         : fmt::format("its type has {} numbers, but {} were given", fields, values.size()));
  std::string bytes(values.size() / fields * type.bytes, '\0');
  for (std::size_t i = 0; i < values.size(); ++i) {
    const ValueType::Field& field = type.fields[i % fields];
    const std::size_t offset = i / fields * type.bytes + field.offset;
    if (describes_pointer(values[i]))
      add_pointer(values[i], offset, &field, pointers);
    else
      copy_field(field, encode_number(values[i], field), &bytes[offset]);
  }
  return bytes;
}

std::string encode_value(std::string_view text, const Expected& expected, std::uint32_t untyped_bytes,
                         PointerTexts* pointers) {
  if (text.starts_with("hex:")) return decode_hex(text.substr(4));
  if (describes_table(text)) return encode_table(text.substr(kTablePrefix.size()), expected, pointers);
  const std::string flat = without_braces(text);
  const std::vector<std::string_view> pieces = split(flat, ",");
  const auto names_type = [](std::string_view piece) { return contains(piece, ":") && !describes_pointer(piece); };
  if (std::ranges::any_of(pieces, names_type) || (!expected.type && std::ranges::any_of(pieces, describes_pointer)))
    return encode_members(flat, expected, pointers);
  if (expected.type) return encode_elements(text, *expected.type, pointers);

  using enum ScalarType::Kind;
  const ScalarType guessed{!is_bare_integer(text)  ? kFloat
                           : text.starts_with('-') ? kSigned
                                                   : kUnsigned,
                           untyped_bytes};
  if (guessed.name().empty() || contains(text, ","))
    throw InputError("its type is unknown, so name it, as in float4:1,2,3,4 or {int:1, float:2.5}");
  return encode_scalar(text, guessed);
}

}  // namespace gcnsim::frontend
