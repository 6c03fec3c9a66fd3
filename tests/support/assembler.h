#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "isa/target.h"

namespace gcnsim::test {

// The .text bytes that LLVM's assembler makes of `source`. Throws with its message if it refuses.
std::vector<std::byte> assemble(const isa::Target& target, std::string_view source);

}  // namespace gcnsim::test
