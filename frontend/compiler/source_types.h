#pragma once

#include <string_view>

#include "frontend/code_object/code_object.h"

namespace gcnsim::frontend {

// Gives a kernel's parameters the types that only debug information knows: typedefs, structs, and any
// type of an extern "C" HIP kernel. Variables get theirs too.
void add_debug_types(std::string_view ir_with_debug_information, Kernel& kernel, std::span<DeviceVariable> variables);

// Gives a kernel's scalars and vectors the types of its IR signature, where they have none. Integers count as signed.
void add_signature_types(std::string_view ir, Kernel& kernel);

}  // namespace gcnsim::frontend
