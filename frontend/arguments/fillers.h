#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "frontend/code_object/value_type.h"
#include "isa/memory/address_space.h"

// A filler's values depend on nothing but its arguments and their offset.
namespace gcnsim::frontend {

// From `low` up to but without `high`.
struct ValueRange {
  double low;
  double high;
};

// Uniform values. By default floats are below 1, and integers below 256, so that they are safe as indices.
isa::Filler random_filler(const ValueType& element, std::uint32_t seed, std::optional<ValueRange> range = {});

// The floats of random_filler(), with integers as unlike its own as can be: zeros, all ones, and any bits. Each
// integer has any bits in one of the first two variants, and is zero in the last.
inline constexpr int kUnlikeVariants = 3;
isa::Filler unlike_filler(const ValueType& element, std::uint32_t seed, int variant);

// 0, 1, 2 and so on, counting scalars.
isa::Filler iota_filler(const ValueType& element);

// These bytes, again and again.
isa::Filler repeating_filler(std::string pattern);

}  // namespace gcnsim::frontend
