#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/target.h"

namespace gcnsim::test {

// Throws if there is no such target.
const isa::Target& target_named(std::string_view name);

// One target for each combination of generation and features.
std::vector<isa::Target> distinct_targets();

// The .text bytes that LLVM's assembler makes of `source`. Throws with its message if it refuses.
std::vector<std::byte> assemble(const isa::Target& target, std::string_view source);

// What LLVM makes of one instruction.
struct Translation {
  std::vector<std::byte> bytes;  // empty if it was refused
  std::string text;              // LLVM's own spelling of it, or why it was refused
};

// One result for each line, from a single run of the assembler.
std::vector<Translation> assemble_each(const isa::Target& target, std::span<const std::string> lines);

// Every word in LLVM's library that looks like a mnemonic of some AMD GPU.
std::vector<std::string> mnemonic_candidates();

}  // namespace gcnsim::test
