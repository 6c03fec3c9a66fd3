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
  // The type's name, or empty if kernels have no such type.
  std::string_view name() const;
  bool operator==(const ScalarType&) const = default;
};

inline constexpr ScalarType kRawByte{ScalarType::Kind::kUnsigned, 1};

// The language whose rules a kernel was compiled by. Assembly may follow neither.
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
  // Adds a member. Returns false if its layout is unknown, it lies outside this type, or there are too many fields.
  bool add_part(const std::optional<ValueType>& part, std::uint64_t offset);
  // The scalar type of its fields, if they all have the same one.
  std::optional<ScalarType> common_scalar() const;
  bool operator==(const ValueType&) const = default;
};

// A built-in scalar or vector type as OpenCL, C++ or NumPy names it: "uint4", "unsigned int", "float32".
// Qualifiers are ignored. A vector of three takes the room of four, except in HIP.
std::optional<ValueType> find_type(std::string_view name, Dialect dialect = Dialect::kNone);

}  // namespace gcnsim::frontend
