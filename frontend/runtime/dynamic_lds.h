#pragma once

#include <string_view>

#include "frontend/code_object/code_object.h"

namespace gcnsim::frontend {

// Whether a kernel uses LDS that only the launch can size, such as HIP's extern __shared__ array. `ir` is what the
// object was compiled from, or empty. Without it, a kernel that has static LDS too may go unnoticed until it runs.
bool needs_dynamic_lds(const CodeObject& object, const Kernel& kernel, std::string_view ir);

}  // namespace gcnsim::frontend
