#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "isa/target.h"

namespace gcnsim::test {

// Decodes and prints each instruction and has LLVM assemble the text. Describes those that come back as
// other bytes, or do not decode.
std::vector<std::string> round_trip_failures(const isa::Target& target,
                                             std::span<const std::vector<std::byte>> encodings);

}  // namespace gcnsim::test
