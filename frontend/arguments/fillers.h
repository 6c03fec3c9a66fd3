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

// 0, 1, 2 and so on, counting scalars.
isa::Filler iota_filler(const ValueType& element);

// These bytes, again and again.
isa::Filler repeating_filler(std::string pattern);

}  // namespace gcnsim::frontend
