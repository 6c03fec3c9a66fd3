#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gcnsim::frontend {

struct ScalarType {
  // The letters are NumPy's.
  enum class Kind : char { kSigned = 'i', kUnsigned = 'u', kFloat = 'f', kBool = 'b' };

  Kind kind = Kind::kUnsigned;
  std::uint32_t bytes = 4;

  bool is_float() const { return kind == Kind::kFloat; }
  // Empty if no kernel has such a type.
  std::string_view name() const;
  bool operator==(const ScalarType&) const = default;
};

inline constexpr ScalarType kRawByte{ScalarType::Kind::kUnsigned, 1};

// Whose rules a kernel was compiled by. Assembly may follow neither.
enum class Dialect : std::uint8_t { kNone, kOpenCl, kHip };

// A scalar, vector or struct, flattened to the scalars in it.
struct ValueType {
  struct Field {
    std::uint32_t offset;
    ScalarType type;

    bool operator==(const Field&) const = default;
  };

  std::uint32_t bytes = 0;
  std::vector<Field> fields;

  static ValueType of(ScalarType scalar, std::uint32_t count = 1);
  // False if the part's layout is unknown or lies outside, or the whole grows too large to be worth listing.
  bool add_part(const std::optional<ValueType>& part, std::uint64_t offset);
  // The type of all of its fields, if they have but one.
  std::optional<ScalarType> common_scalar() const;
  bool operator==(const ValueType&) const = default;
};

// A built-in scalar or vector type as OpenCL, C++ or NumPy names it: "uint4", "unsigned int", "float32".
// Qualifiers are ignored. A vector of three takes the room of four, except in HIP.
std::optional<ValueType> find_type(std::string_view name, Dialect dialect = Dialect::kNone);

}  // namespace gcnsim::frontend
