#pragma once

#include <optional>

#include "frontend/arguments/npy.h"

namespace gcnsim::frontend {

// Throws InputError if a kernel that reads elements of the `declared` type would see other numbers than the array
// holds. One axis of uchar is raw bytes, which suit any type.
void require_matching_type(const ArrayFormat& given, const std::optional<ValueType>& declared);

}  // namespace gcnsim::frontend
